export { maskCallbacks, unmaskCallbacks } from './callback-token.js';
export { Callbacks } from './callbacks.js';
export type { Outcome } from './outcome.js';
export * from './run-signals.service.js';
export { SIGNAL_NAME, SIGNAL_NAME_RULE } from './signal.entity.js';
export * from './wait.entity.js';
export { Waits } from './waits.js';
export * from './waits.module.js';
