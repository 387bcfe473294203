export * from './cutover/flag-flips.service.js';
export * from './cutover/single-file-packages.service.js';
export * from './releases.module.js';
export * from './releases.service.js';
export { DiffsService } from './history/diffs.service.js';
export * from './promotions.service.js';
