export * from './guest-programs.js';
export { Interpreters } from './interpreters.js';
export * from './sandbox.js';
export * from './sandbox.module.js';
export * from './with-esbuild.js';
export { WarmPools } from './warm/warm-pools.js';
