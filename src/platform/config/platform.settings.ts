import { defaultDataDir } from './data-dir.js';
import { IntegerSetting, TextSetting } from './settings.js';

export class PlatformSettings {
  @TextSetting('PAWL_DATA_DIR') dataDir = defaultDataDir();
  @IntegerSetting('PAWL_DATABASE_POOL_SIZE', 2) poolSize = 10;
  /** How long a worker may stay silent before its jobs go to the others. */
  @IntegerSetting('PAWL_WORKER_TIMEOUT_SECONDS') workerTimeoutSeconds = 15;
  /** How long a stopping worker lets its jobs finish before it hands them back. */
  @IntegerSetting('PAWL_DRAIN_SECONDS', 0) drainSeconds = 20;
  /** How much work one owner may have waiting for a turn, in each lane. */
  @IntegerSetting('PAWL_MAX_BACKLOG') maxBacklog = 20_000;
}
