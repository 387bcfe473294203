export * from './attempts.service.js';
export * from './run-logs.service.js';
export * from './run.entity.js';
export { RunDispatchInput, RunPayload, RunType } from './run.graphql.js';
export * from './runs.module.js';
export * from './runs.service.js';
export * from './runs.settings.js';
