export * from './cutover/flag-flips.service.js';
export * from './cutover/single-file-packages.service.js';
export * from './releases.module.js';
export * from './releases.service.js';
export { DiffsService } from './history/diffs.service.js';
export { RetentionService } from './retention/retention.service.js';
export type { EndedRuns } from './stats/counts.js';
export { Interval, RollupsService } from './stats/rollups.service.js';
export { StatsService } from './stats/stats.service.js';
