export * from './run-state.js';
export type { StateEntry } from './state.entity.js';
export * from './state.module.js';
export * from './state.service.js';
