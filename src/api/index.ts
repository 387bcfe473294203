export * from './api.module.js';
export * from './api.settings.js';
export { signInPath } from './dashboard.js';
export * from './worker-api.module.js';
