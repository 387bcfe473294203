import { IntegerSetting } from '../platform/index.js';

export class RehearsalSettings {
  /** The time for a deploy's rehearsal. What has not been played by then stops nothing. */
  @IntegerSetting('PAWL_REHEARSAL_STAGE_SECONDS') stageSeconds = 30;
  /** The time for a rehearsal that somebody has asked for. */
  @IntegerSetting('PAWL_REHEARSAL_SECONDS') seconds = 900;
}
