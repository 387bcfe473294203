import { IntegerSetting } from '../platform/index.js';

export class RetentionSettings {
  /** How often what is no longer needed is removed. 0 leaves it to `pawl gc`. */
  @IntegerSetting('PAWL_GC_INTERVAL_SECONDS', 0) intervalSeconds = 3600;

  /** Each agent keeps the images of this many newest versions, and of this many that were live last. */
  @IntegerSetting('PAWL_KEEP_VERSIONS', 0) keepVersions = 10;
  /** How long an ended run is kept. 0 keeps it for good. */
  @IntegerSetting('PAWL_KEEP_RUN_DAYS', 0) keepRunDays = 0;
  /** How long a snapshot is kept after it was replaced. 0 keeps it for good. */
  @IntegerSetting('PAWL_KEEP_SNAPSHOT_DAYS', 0) keepSnapshotDays = 0;
}
