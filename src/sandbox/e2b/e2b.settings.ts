import { IntegerSetting, TextSetting } from '../../platform/index.js';

export class E2bSettings {
  /** The key of the E2B account that `PAWL_SANDBOX=e2b` uses. */
  @TextSetting('E2B_API_KEY') apiKey?: string;
  /** The E2B template from which sandboxes start. */
  @TextSetting('PAWL_E2B_TEMPLATE') template = 'pawl';
  /** How long an E2B sandbox outlives a worker that has stopped renewing it. */
  @IntegerSetting('PAWL_E2B_LEASE_SECONDS', 3) leaseSeconds = 60;
  /** The domain of an E2B cluster of your own. */
  @TextSetting('E2B_DOMAIN') domain?: string;
  /** The address of E2B's API, if it does not follow from the domain. */
  @TextSetting('E2B_API_URL') apiUrl?: string;
  /** The address at which E2B's sandboxes are reached, if it does not follow from the domain. */
  @TextSetting('E2B_SANDBOX_URL') sandboxUrl?: string;
}
