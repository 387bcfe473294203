import { TextSetting } from '../config/settings.js';

export class HttpSettings {
  /** The hosts, addresses and ranges that may be reached although they are not public. */
  @TextSetting('PAWL_EGRESS_ALLOW') egressAllow?: string;
  /** The proxy for requests to `https:` addresses of tools, models, notifications and E2B. */
  @TextSetting('HTTPS_PROXY') httpsProxy?: string;
  /** The same for `http:` addresses. */
  @TextSetting('HTTP_PROXY') httpProxy?: string;
  /** The hosts, domains, addresses and ranges that are reached without a proxy. */
  @TextSetting('NO_PROXY') noProxy?: string;
  /** Another name for `HTTPS_PROXY`. */
  @TextSetting('https_proxy') lowerHttpsProxy?: string;
  /** Another name for `HTTP_PROXY`. */
  @TextSetting('http_proxy') lowerHttpProxy?: string;
  /** Another name for `NO_PROXY`. */
  @TextSetting('no_proxy') lowerNoProxy?: string;
}
