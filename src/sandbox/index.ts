export * from './archive.js';
export * from './downloader.js';
export { checkSandbox, trySandbox } from './drivers.js';
export { readProgram } from './guest-programs.js';
export type { Network } from './network.js';
export * from './sandbox.js';
export * from './sandbox.module.js';
export * from './sandbox.settings.js';
export * from './with-esbuild.js';
