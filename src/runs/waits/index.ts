export type { Outcome } from './outcome.js';
export * from './wait.entity.js';
export { Waits } from './waits.js';
