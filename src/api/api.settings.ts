import { IntegerSetting } from '../platform/index.js';

export class ApiSettings {
  /** Requests a minute, per key and per server. 0 is no limit. */
  @IntegerSetting('PAWL_RATE_LIMIT', 0) rateLimit = 6000;
  @IntegerSetting('PAWL_MAX_QUERY_DEPTH') maxDepth = 12;
  @IntegerSetting('PAWL_MAX_QUERY_COST') maxCost = 100_000;
  /** Room for the largest version, in base64. */
  @IntegerSetting('PAWL_MAX_REQUEST_MIB') maxRequestMib = 32;
  /** Room for the largest log, journal body or version, with what JSON adds to it. */
  @IntegerSetting('PAWL_MAX_RESPONSE_MIB') maxResponseMib = 64;
}
