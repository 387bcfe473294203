// How a guest's first process is started.
import { randomInt } from 'node:crypto';
import { Runtime } from '../../runtimes/index.js';
import { CERTIFICATE_FILE, TRUST_VARIABLES } from '../network.js';
import { GUEST, type Resources } from '../sandbox.js';
import type { Contents } from './contents.js';
import { USER } from './etc.js';
import type { Kit } from './toolchain.js';

export function guestVariables({ runtime, network, variables }: Contents): Record<string, string> {
  // Python would not say which seed it had picked, and a run that resumes needs the same one.
  const hashSeed = runtime === Runtime.PYTHON && { PYTHONHASHSEED: `${randomInt(1, 2 ** 32)}` };
  // Node's launcher sets this one for its children, once it can no longer slow its own start.
  const nodeTrust = runtime === Runtime.PYTHON && { NODE_EXTRA_CA_CERTS: CERTIFICATE_FILE };
  const path = `${GUEST.kit}/bin:${GUEST.commands[runtime]}:/usr/bin:/bin`;
  const user = { HOME: USER.home, USER: USER.name, LOGNAME: USER.name, SHELL: USER.shell };
  const trust = network && { ...TRUST_VARIABLES, ...nodeTrust };
  return { PATH: path, LANG: 'C.UTF-8', ...user, ...trust, ...hashSeed, ...variables };
}

export function python({ interpreter, mountedAt }: Kit, script: string): string[] {
  return [interpreter.executable, '-S', '-B', '-u', '-X', 'utf8', `${mountedAt}/${script}`];
}

/** V8 reports a full heap clearly, but may just crash when the system refuses it memory. */
export const heapMibOf = ({ memoryMib }: Resources): number => Math.floor(memoryMib * 0.75);
