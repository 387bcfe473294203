import { IntegerSetting } from '../platform/index.js';

export class RunAllowanceSettings {
  /** How long a run may take, unless its Agent has a `timeoutSeconds`. */
  @IntegerSetting('PAWL_RUN_TIMEOUT_SECONDS') timeoutSeconds = 300;
  /** The highest `timeoutSeconds` that an Agent may have. It is never below the default. */
  @IntegerSetting('PAWL_MAX_RUN_TIMEOUT_SECONDS') maxTimeoutSeconds = 3600;
  /** How much memory all of a run's processes may use together, unless its Agent has a `memoryMib`. */
  @IntegerSetting('PAWL_RUN_MEMORY_MIB', 64) memoryMib = 1024;
  /** The highest `memoryMib` that an Agent may have. It is never below the default. */
  @IntegerSetting('PAWL_MAX_RUN_MEMORY_MIB', 64) maxMemoryMib = 4096;
}
