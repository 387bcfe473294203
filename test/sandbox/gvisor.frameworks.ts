import { driverContract } from './contract/index.js';

const GVISOR = { PAWL_SANDBOX: 'gvisor' };

describe('under gVisor', () => {
  driverContract({ variables: () => ({ ...GVISOR, PAWL_WARM_MIB: '0' }) });
});
