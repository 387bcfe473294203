export { BuildSandbox, SILENT_JOB, type BuildJob } from './build-sandbox.js';
export * from './locks.service.js';
export { nodeSuits } from './npm/engines.js';
export * from './package.entity.js';
export { PackageSpecs } from './package.graphql.js';
export * from './packages.module.js';
export * from './packages.service.js';
export * from './packages.settings.js';
