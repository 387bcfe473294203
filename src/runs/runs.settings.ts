import { IntegerSetting } from '../platform/index.js';

export class RunSettings {
  @IntegerSetting('PAWL_MAX_PARAMS_MIB') maxParamsMib = 1;
  @IntegerSetting('PAWL_MAX_OUTPUT_MIB') maxOutputMib = 4;
  @IntegerSetting('PAWL_MAX_LOG_MIB') maxLogMib = 16;
  @IntegerSetting('PAWL_RUN_TIMEOUT_SECONDS') timeoutSeconds = 300;
  @IntegerSetting('PAWL_RUN_MEMORY_MIB', 64) memoryMib = 1024;
  @IntegerSetting('PAWL_RUN_PROCESSES', 16) processes = 128;
  @IntegerSetting('PAWL_RUN_SCRATCH_MIB') scratchMib = 512;
  /** How many runs one worker holds at a time. */
  @IntegerSetting('PAWL_RUN_SLOTS') slots = 16;
}
