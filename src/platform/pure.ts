// What a side process may import. It loads no framework, so the process starts quickly.
export * from './aside/loop-share.js';
export * from './aside/one-at-a-time.js';
export * from './aside/serve-tasks.js';
export * from './aside/side-processes.js';
export * from './digest.js';
export * from './errors.js';
export { matchesHost } from './http/egress.js';
export * from './json.js';
export * from './sql-parameters.js';
export * from './text.js';
export * from './validation.js';
