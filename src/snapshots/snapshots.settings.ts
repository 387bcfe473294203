import { IntegerSetting } from '../platform/index.js';

export class SnapshotSettings {
  /** How many files a project may have. */
  @IntegerSetting('PAWL_MAX_PROJECT_FILES') maxFiles = 1000;
  /** The size of a project's files together. */
  @IntegerSetting('PAWL_MAX_PROJECT_MIB') maxMib = 8;
  /** The size of the snapshots that a process keeps loaded, counted as they are stored. */
  @IntegerSetting('PAWL_SNAPSHOT_CACHE_MIB') cacheMib = 32;
}
