import { granted, LOOPBACK } from '../../support/gateway.js';
import { usePackageIndex } from '../../support/package-index.js';
import { endings } from './endings.js';
import { files } from './files.js';
import { gateway } from './gateway.js';
import { isolation } from './isolation.js';
import { limits, LIMITS } from './limits.js';
import { ordinary } from './ordinary.js';
import { portableContract } from './portable.js';
import { useServer, type Subject } from './subject.js';

export { portableContract, type Runner } from './portable.js';
export { scriptsOn, type Subject } from './subject.js';

/** What every driver has to pass. Gives the server whose limits are tight, for a driver's own tests. */
export function driverContract(subject: Subject) {
  const index = usePackageIndex();
  const roomy = useServer(subject, () => ({
    ...LOOPBACK.variables,
    ...index.variables(),
    PAWL_RUN_SCRATCH_MIB: '8',
  }));
  const tight = useServer(subject, () => LIMITS);
  portableContract(async (sources, { params, grant }) =>
    (await (grant ? granted(roomy, sources, grant) : roomy.deployed(sources))).run(params),
  );
  describe('builds, and an ordinary Linux', () => ordinary(roomy, index));
  describe('the gateway', () => gateway(roomy));
  describe('files', () => files(roomy));
  describe('an agent cannot', () => isolation(tight));
  describe('a runaway ends with the right code, while the server keeps answering', () =>
    limits(tight, subject));
  describe('the end of a run', () => endings(roomy));
  return tight;
}
