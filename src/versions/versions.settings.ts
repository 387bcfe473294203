import { IntegerSetting } from '../platform/index.js';

export class VersionSettings {
  /** How many files a version may have. */
  @IntegerSetting('PAWL_MAX_VERSION_FILES') maxFiles = 2000;
  /** The size of a version's files together. */
  @IntegerSetting('PAWL_MAX_VERSION_MIB') maxMib = 16;
  /** How many fields `PARAMS` may have. */
  @IntegerSetting('PAWL_MAX_PARAMS_FIELDS') maxParams = 200;
  /** How deeply `PARAMS` may nest. */
  @IntegerSetting('PAWL_MAX_PARAMS_DEPTH') maxParamsDepth = 32;
  /** How long reading `PARAMS` from an entrypoint may take. */
  @IntegerSetting('PAWL_PARAMS_TIMEOUT_SECONDS') paramsTimeoutSeconds = 20;
}
