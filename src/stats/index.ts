export { Interval } from './rollup.store.js';
export { RollupsService } from './rollups.service.js';
export * from './stats.module.js';
export * from './stats.service.js';
