export * from './run-event.entity.js';
export { appendEvents, type NewEvent } from './run-event.store.js';
