import { IntegerSetting } from '../platform/index.js';

export class SnapshotSettings {
  @IntegerSetting('PAWL_MAX_PROJECT_FILES') maxFiles = 1000;
  @IntegerSetting('PAWL_MAX_PROJECT_MIB') maxMib = 8;
  /** How much of their artifacts the hydrated snapshots that a process keeps may add up to. */
  @IntegerSetting('PAWL_SNAPSHOT_CACHE_MIB') cacheMib = 32;
}
