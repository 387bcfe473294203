import type { FileTree } from '../../platform/storage/index.js';
import { Runtime } from '../../runtimes/index.js';
import { GUEST, type Preload, type Resources } from '../sandbox.js';
import type { Command } from './arguments.js';
import { scratchFolders, type Contents } from '../machine/contents.js';
import type { Kit } from '../machine/toolchain.js';
import { bytesPerProcess, dataLimitOf, guestVariables, heapMibOf, python } from '../machine/guest-process.js';
import { addressesOf } from '../channel/addresses.js';
import { seccompFilter } from './seccomp.js';

/** Where the template's Python code is, when the guests' own kit is Node's. */
const TEMPLATE_KIT = '/pawl-template';
const SMALLEST_DEFAULT_HEAP_MIB = 256;

export function coldCommand(contents: Contents, kit: Kit): Command {
  const { resources, runtime } = contents;
  const limits = [...limitData(dataLimitOf(contents, kit)), `--nproc=${resources.processes}`];
  const launcher = runtime === Runtime.PYTHON ? python(kit, 'launch.py') : node(kit, 'launch.js', resources);
  return {
    kits: [kit],
    words: [...limits, ...launcher, JSON.stringify(addressesOf(contents.network))],
    variables: guestVariables(contents),
    seccomp: seccompFilter('kernel', 'namespaces'),
    cgroupFiles: cgroupFiles(contents),
    makesNamespaces: false,
  };
}

/** A template is always Python. For a Node image it imports nothing, and each sandbox that it forks starts Node. */
export function templateCommand(
  contents: Contents,
  { entry, imports }: Preload,
  own: Kit,
  pythonKit: Kit,
): Command {
  const { resources, runtime } = contents;
  const isPython = runtime === Runtime.PYTHON;
  const kit = isPython ? own : { ...pythonKit, mountedAt: TEMPLATE_KIT };
  const variables = guestVariables(contents);
  const plan = {
    command: isPython
      ? null
      : [...node(own, 'standby.js', resources), entry, `${contents.callsModels}`, ...imports],
    variables: { ...variables, PWD: GUEST.code },
    addresses: addressesOf(contents.network),
    memoryBytes: dataLimitOf(contents, own),
    scratch: scratchFolders(contents),
    processes: resources.processes,
    seccomp: seccompFilter('namespaces').toString('hex'),
  };
  return {
    kits: isPython ? [own] : [own, kit],
    // A run's limit is raised by as much as its template has loaded.
    words: [
      ...limitData(plan.memoryBytes, 2 * plan.memoryBytes),
      ...python(kit, 'launch-template.py'),
      JSON.stringify(plan),
    ],
    variables,
    seccomp: seccompFilter('kernel'),
    cgroupFiles: cgroupFiles(contents),
    makesNamespaces: true,
  };
}

function limitData(bytes: number, mostBytes = bytes): string[] {
  return ['prlimit', `--data=${bytes}:${mostBytes}`, '--core=0'];
}

function node({ interpreter, mountedAt }: Kit, script: string, resources: Resources): string[] {
  const heapMib = heapMibOf(resources);
  const flags = heapMib < SMALLEST_DEFAULT_HEAP_MIB ? [`--max-old-space-size=${heapMib}`] : [];
  return [interpreter.executable, '--use-openssl-ca', ...flags, `${mountedAt}/${script}`];
}

function cgroupFiles(contents: Contents): FileTree {
  const names = [
    'memory.max',
    'memory.high',
    'memory/memory.limit_in_bytes',
    'memory/memory.soft_limit_in_bytes',
  ];
  const limit = Buffer.from(`${bytesPerProcess(contents)}\n`);
  return new Map(contents.runtime === Runtime.NODE ? names.map((name) => [name, limit]) : []);
}
