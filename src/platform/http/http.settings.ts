import { TextSetting } from '../config/settings.js';

export class HttpSettings {
  /** The hosts, addresses and ranges that may be reached although they are not public. */
  @TextSetting('PAWL_EGRESS_ALLOW') egressAllow?: string;
}
