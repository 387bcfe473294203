import { IntegerSetting, TextSetting } from '../platform/index.js';

export class PackageSettings {
  @TextSetting('AGENT_MIRROR_URL') pythonIndexUrl?: string;
  @TextSetting('AGENT_NPM_MIRROR_URL') npmRegistryUrl?: string;
  @IntegerSetting('PAWL_MAX_REQUIREMENTS') maxRequirements = 200;
  @IntegerSetting('PAWL_MAX_LAYER_MIB') maxLayerMib = 2048;
  /** How many builds one worker holds at a time. */
  @IntegerSetting('PAWL_BUILD_SLOTS') buildSlots = 4;
  @IntegerSetting('PAWL_BUILD_TIMEOUT_SECONDS') buildTimeoutSeconds = 600;
  @IntegerSetting('PAWL_BUILD_MEMORY_MIB', 256) buildMemoryMib = 2048;
}
