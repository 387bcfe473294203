export * from './apply.service.js';
export * from './artifact.store.js';
export * from './persistence.js';
export * from './run-allowance.js';
export { SnapshotPayload, SnapshotType } from './snapshot.graphql.js';
export * from './snapshots.module.js';
export { SNAPSHOT_SUBJECT, SnapshotsService } from './snapshots.service.js';
export * from './superseded.js';
