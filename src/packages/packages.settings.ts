import { IntegerSetting, TextSetting } from '../platform/index.js';

export class PackageSettings {
  /** The simple index that Python packages come from. If it is unset, pip's own settings decide. */
  @TextSetting('AGENT_MIRROR_URL') pythonIndexUrl?: string;
  /** The registry that npm packages come from. If it is unset, npm's own settings decide. */
  @TextSetting('AGENT_NPM_MIRROR_URL') npmRegistryUrl?: string;
  /** How many direct requirements a version may have. */
  @IntegerSetting('PAWL_MAX_REQUIREMENTS') maxRequirements = 200;
  /** The size of a version's installed packages. */
  @IntegerSetting('PAWL_MAX_LAYER_MIB') maxLayerMib = 2048;
  /** How many builds one worker holds at a time. */
  @IntegerSetting('PAWL_BUILD_SLOTS') buildSlots = 4;
  /** How long a build may take. */
  @IntegerSetting('PAWL_BUILD_TIMEOUT_SECONDS') buildTimeoutSeconds = 600;
  /** How much memory a build may use. */
  @IntegerSetting('PAWL_BUILD_MEMORY_MIB', 256) buildMemoryMib = 2048;
}
