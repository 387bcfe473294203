// How a guest's first process is started.
import { randomInt } from 'node:crypto';
import { MIB } from '../../platform/index.js';
import { Runtime } from '../../runtimes/index.js';
import { CERTIFICATE_FILE, TRUST_VARIABLES } from '../network.js';
import { GUEST, type Resources, type SandboxSpec } from '../sandbox.js';
import { USER } from './etc.js';
import type { Kit } from './toolchain.js';

type Sized = Pick<SandboxSpec, 'runtime' | 'resources'>;
type Placed = Pick<SandboxSpec, 'runtime' | 'network' | 'variables'>;

export function guestVariables({ runtime, network, variables }: Placed): Record<string, string> {
  // Python would not say which seed it had picked, and a run that resumes needs the same one.
  const hashSeed = runtime === Runtime.PYTHON && { PYTHONHASHSEED: `${randomInt(1, 2 ** 32)}` };
  // Node's launcher sets this one for its children, once it can no longer slow its own start.
  const nodeTrust = runtime === Runtime.PYTHON && { NODE_EXTRA_CA_CERTS: CERTIFICATE_FILE };
  const path = `${GUEST.kit}/bin:${GUEST.commands[runtime]}:/usr/bin:/bin`;
  const user = { HOME: USER.home, USER: USER.name, LOGNAME: USER.name, SHELL: USER.shell };
  const trust = network && { ...TRUST_VARIABLES, ...nodeTrust };
  return { PATH: path, LANG: 'C.UTF-8', ...user, ...trust, ...hashSeed, ...variables };
}

export function python({ interpreter, mountedAt }: Omit<Kit, 'folder'>, script: string): string[] {
  return [interpreter.executable, '-S', '-B', '-u', '-X', 'utf8', `${mountedAt}/${script}`];
}

/** V8 reports a full heap clearly, but may just crash when the system refuses it memory. */
export const heapMibOf = ({ memoryMib }: Resources): number => Math.floor(memoryMib * 0.75);

export function dataLimitOf(contents: Sized, { interpreter }: Pick<Kit, 'interpreter'>): number {
  return bytesPerProcess(contents) + (interpreter.reservedBytes ?? 0);
}

/**
 * Any V8 flag makes Node throw away its own compiled code, and start a quarter slower. Without one, its heap is half
 * of the lowest limit that it finds on its process or its cgroup. The cap on the whole sandbox is the true limit.
 */
export function bytesPerProcess({ runtime, resources }: Sized): number {
  return (runtime === Runtime.NODE ? 2 * heapMibOf(resources) : resources.memoryMib) * MIB;
}
