import { Runtime } from '../../runtimes/index.js';
import { addressesOf } from '../channel/addresses.js';
import { LAUNCHER, type RelayPlan } from '../channel/programs.js';
import { dataLimitOf, guestVariables, heapMibOf, python } from '../machine/guest-process.js';
import { GUEST, type SandboxSpec } from '../sandbox.js';
import type { Toolchain } from './template.js';

/** How a relay is to start this guest's launcher. */
export function planFor(spec: SandboxSpec, { interpreters }: Toolchain): RelayPlan {
  const { runtime, resources, network } = spec;
  const kit = { interpreter: interpreters[runtime], mountedAt: GUEST.kit };
  const limits = [
    'prlimit',
    `--data=${dataLimitOf(spec, kit)}`,
    `--nproc=${resources.processes}`,
    '--core=0',
  ];
  const node = [
    kit.interpreter.executable,
    '--use-openssl-ca',
    `--max-old-space-size=${heapMibOf(resources)}`,
  ];
  const launcher =
    runtime === Runtime.PYTHON ? python(kit, LAUNCHER.PYTHON) : [...node, `${GUEST.kit}/${LAUNCHER.NODE}`];
  return {
    addresses: addressesOf(network),
    command: [...limits, ...launcher, '--copy'],
    folder: GUEST.code,
    variables: { PWD: GUEST.code, ...guestVariables(spec) },
  };
}
