import { IntegerSetting } from '../platform/index.js';

export class VersionSettings {
  @IntegerSetting('PAWL_MAX_VERSION_FILES') maxFiles = 2000;
  @IntegerSetting('PAWL_MAX_VERSION_MIB') maxMib = 16;
  @IntegerSetting('PAWL_MAX_PARAMS_FIELDS') maxParams = 200;
  @IntegerSetting('PAWL_MAX_PARAMS_DEPTH') maxParamsDepth = 32;
  @IntegerSetting('PAWL_PARAMS_TIMEOUT_SECONDS') paramsTimeoutSeconds = 20;
}
