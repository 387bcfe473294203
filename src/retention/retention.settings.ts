import { Max } from 'class-validator';
import { IntegerSetting } from '../platform/index.js';

const WEEK_SECONDS = 604_800;

export class RetentionSettings {
  /** How often what is no longer needed is removed, a week at most. 0 leaves it to `pawl gc`. */
  @Max(WEEK_SECONDS, { message: `PAWL_GC_INTERVAL_SECONDS must be ${WEEK_SECONDS} or less.` })
  @IntegerSetting('PAWL_GC_INTERVAL_SECONDS', 0)
  intervalSeconds = 3600;

  /** Each agent keeps the images of this many newest versions, and of this many that were live last. */
  @IntegerSetting('PAWL_KEEP_VERSIONS', 0) keepVersions = 10;
  /** How long an ended run is kept. 0 keeps it for good. */
  @IntegerSetting('PAWL_KEEP_RUN_DAYS', 0) keepRunDays = 0;
  /** How long a snapshot is kept after it was replaced. 0 keeps it for good. */
  @IntegerSetting('PAWL_KEEP_SNAPSHOT_DAYS', 0) keepSnapshotDays = 0;
}
