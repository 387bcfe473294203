import { IntegerSetting } from '../platform/index.js';

export class RunSettings {
  /** The size of a run's params, or of a workflow's input. */
  @IntegerSetting('PAWL_MAX_PARAMS_MIB') maxParamsMib = 1;
  /** The size of a run's output. */
  @IntegerSetting('PAWL_MAX_OUTPUT_MIB') maxOutputMib = 4;
  /** The size of a run's log. Of a longer one, the start and the end are kept. */
  @IntegerSetting('PAWL_MAX_LOG_MIB') maxLogMib = 16;
  /** How long a run may take. */
  @IntegerSetting('PAWL_RUN_TIMEOUT_SECONDS') timeoutSeconds = 300;
  /** How much memory all of a run's processes may use together. */
  @IntegerSetting('PAWL_RUN_MEMORY_MIB', 64) memoryMib = 1024;
  /** How many processes and threads a run may have. */
  @IntegerSetting('PAWL_RUN_PROCESSES', 16) processes = 128;
  /** The size of a run's `/tmp`, and the room that its working folder has for new files. */
  @IntegerSetting('PAWL_RUN_SCRATCH_MIB') scratchMib = 512;
  /** How many runs one worker holds at a time. */
  @IntegerSetting('PAWL_RUN_SLOTS') slots = 16;
}
