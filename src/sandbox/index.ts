export * from './archive.js';
export { checkBubblewrap } from './bubblewrap/diagnosis.js';
export * from './downloader.js';
export { readProgram } from './guest-programs.js';
export type { Network } from './network.js';
export * from './sandbox.js';
export * from './sandbox.module.js';
export * from './with-esbuild.js';
