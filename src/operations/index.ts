export * from './fleet.service.js';
export * from './limits.service.js';
export { MetricsService } from './metrics.service.js';
export * from './operations.module.js';
export * from './readiness.service.js';
