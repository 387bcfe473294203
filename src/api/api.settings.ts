import { IntegerSetting } from '../platform/index.js';

export class ApiSettings {
  /** Requests a minute, per key and per server. 0 is no limit. */
  @IntegerSetting('PAWL_RATE_LIMIT', 0) rateLimit = 6000;
  /** How deeply a GraphQL query may nest. */
  @IntegerSetting('PAWL_MAX_QUERY_DEPTH') maxDepth = 12;
  /** The highest cost that a GraphQL query may have. */
  @IntegerSetting('PAWL_MAX_QUERY_COST') maxCost = 100_000;
  /** The size of a request. It needs room for the largest version, in base64. */
  @IntegerSetting('PAWL_MAX_REQUEST_MIB') maxRequestMib = 32;
  /** The size of a response. It needs room for the largest log, journal body or version, as JSON. */
  @IntegerSetting('PAWL_MAX_RESPONSE_MIB') maxResponseMib = 64;
}
