export * from './local-replays.service.js';
export * from './local-runs.service.js';
export * from './local.module.js';
export * from './pure.js';
export * from './requests.js';
export * from './workstation.js';
