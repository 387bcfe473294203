import { defaultDataDir } from './data-dir.js';
import { IntegerSetting, TextSetting } from './settings.js';

export class PlatformSettings {
  /** Where this machine keeps its files. By default it is `pawl` in `XDG_DATA_HOME`, or in `~/.local/share`. */
  @TextSetting('PAWL_DATA_DIR') dataDir = defaultDataDir();
  /** A process opens at most this many connections and 1 more. A worker opens up to 5 more. */
  @IntegerSetting('PAWL_DATABASE_POOL_SIZE', 2) poolSize = 10;
  /** How long a worker may be silent before its jobs go to the others. Give every process the same value. */
  @IntegerSetting('PAWL_WORKER_TIMEOUT_SECONDS') workerTimeoutSeconds = 15;
  /** How long a stopping worker lets its jobs finish before it hands them back. */
  @IntegerSetting('PAWL_DRAIN_SECONDS', 0) drainSeconds = 20;
  /** How many runs, and how many builds, one agent may have waiting. */
  @IntegerSetting('PAWL_MAX_BACKLOG') maxBacklog = 20_000;
}
