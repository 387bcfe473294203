export * from './agent-deletions.service.js';
export * from './retention.module.js';
export * from './retention.service.js';
