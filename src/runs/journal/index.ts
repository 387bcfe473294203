export * from './audit.service.js';
export type { Draft, Fence } from './batch.js';
export * from './entry.js';
export { READ_UNHELD_BODIES } from './journal-blob.store.js';
export * from './journal-blobs.js';
export * from './journal-writer.js';
export * from './journal.module.js';
export * from './journals.js';
export type * from './seen.js';
