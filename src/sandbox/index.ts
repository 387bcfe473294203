export * from './guest-programs.js';
export { Interpreters } from './bubblewrap/interpreters.js';
export * from './sandbox.js';
export * from './sandbox.module.js';
export * from './with-esbuild.js';
export { WarmPools } from './bubblewrap/warm/warm-pools.js';
