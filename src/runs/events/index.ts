export * from './events.module.js';
export * from './run-event.entity.js';
export { appendEvents } from './run-event.store.js';
export * from './run-events.service.js';
export * from './stream-tokens.js';
