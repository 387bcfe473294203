export * from './abort.js';
export * from './config/options.js';
export * from './config/platform.settings.js';
export * from './config/settings.js';
export * from './database/batch.js';
export * from './database/data-source.js';
export * from './database/database.js';
export * from './database/large-column.js';
export * from './database/migrator.js';
export * from './database/outage.js';
export * from './database/page.js';
export * from './database/repositories.js';
export * from './database/signals.js';
export {
  columnsOf,
  computed,
  prepared,
  statement,
  type Columns,
  type Statement,
} from './database/statement.js';
export * from './graphql/common.graphql.js';
export * from './graphql/fields.js';
export * from './graphql/response-room.js';
export * from './graphql/subscription.js';
export * from './http/http-client.js';
export * from './http/http-error.js';
export * from './log-buffer.js';
export * from './feature.js';
export * from './platform.module.js';
export * from './pure.js';
export * from './repeat.js';
export * from './storage/blob-record.entity.js';
export * from './storage/blob-record.store.js';
export * from './storage/blob-store.js';
export * from './storage/cache-loan.js';
export * from './storage/data-folder.js';
export * from './storage/file-tree.js';
export * from './storage/folder-cache.js';
export * from './storage/single-flight.js';
export * from './storage/to-upload.js';
export * from './storage/uploads.js';
export * from './telemetry/json-logger.js';
export * from './telemetry/metrics.js';
export * from './telemetry/tracing.js';
