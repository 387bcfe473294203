export * from './guest-programs.js';
export { Interpreters } from './interpreters.js';
export * from './sandbox.js';
export * from './sandbox.module.js';
