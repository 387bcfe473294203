export type { Revocation } from './revocation.entity.js';
export * from './revocations.module.js';
export * from './revocations.service.js';
export { readStanding, type Standing } from './standing.store.js';
export { coversCall, coversListing, coversModel } from './targets.js';
