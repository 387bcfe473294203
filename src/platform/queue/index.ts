export { advanceBacklog, enqueue, explainFullBacklog, withdraw } from './admission.js';
export * from './fitness.js';
export * from './hand-back.js';
export { Heartbeat } from './heartbeat.entity.js';
export { causesOfWaiting, jobIsHeld } from './holds.js';
export * from './lease.js';
export * from './queue.js';
export * from './turn.entity.js';
export * from './workers.js';
