import { randomInt } from 'node:crypto';
import { MIB, type FileTree } from '../../platform/index.js';
import { Runtime } from '../../runtimes/index.js';
import { GUEST, type Preload, type Resources, type SandboxSpec } from '../sandbox.js';
import { scratchFolders, type Kit, type Program } from './arguments.js';
import { seccompFilter } from './seccomp.js';

/** Where the template's Python code is, when the guests' own kit is Node's. */
const TEMPLATE_KIT = '/pawl-template';
const SMALLEST_DEFAULT_HEAP_MIB = 256;

export function coldProgram(spec: SandboxSpec, kit: Kit): Program {
  const { resources, runtime } = spec;
  const limits = [...commonLimits(spec), `--nproc=${resources.processes}`];
  const launcher = runtime === Runtime.PYTHON ? python(kit, 'launch.py') : node(kit, 'launch.js', resources);
  return {
    kits: [kit],
    command: [...limits, ...launcher],
    variables: guestVariables(spec),
    seccomp: seccompFilter('kernel', 'namespaces'),
    cgroupFiles: cgroupFiles(spec),
    makesNamespaces: false,
  };
}

/** A template is always Python. For a Node image it imports nothing, and each sandbox that it forks starts Node. */
export function templateProgram(
  spec: SandboxSpec,
  { entry, imports }: Preload,
  own: Kit,
  pythonKit: Kit,
): Program {
  const { resources, runtime } = spec;
  const isPython = runtime === Runtime.PYTHON;
  const kit = isPython ? own : { ...pythonKit, mountedAt: TEMPLATE_KIT };
  const variables = guestVariables(spec);
  const plan = {
    entry,
    imports,
    command: isPython ? null : [...node(own, 'standby.js', resources), entry, ...imports],
    variables: { ...variables, PWD: GUEST.code },
    scratch: scratchFolders(resources),
    memoryBytes: bytesPerProcess(spec),
    processes: resources.processes,
    seccomp: seccompFilter('namespaces').toString('hex'),
  };
  return {
    kits: isPython ? [own] : [own, kit],
    command: [...commonLimits(spec), ...python(kit, 'launch-template.py'), JSON.stringify(plan)],
    variables,
    seccomp: seccompFilter('kernel'),
    cgroupFiles: cgroupFiles(spec),
    makesNamespaces: true,
  };
}

function guestVariables({ runtime, variables }: SandboxSpec): Record<string, string> {
  // Python would not say which seed it had picked, and a run that resumes needs the same one.
  const hashSeed = runtime === Runtime.PYTHON && { PYTHONHASHSEED: `${randomInt(1, 2 ** 32)}` };
  return { PATH: '/usr/bin:/bin', HOME: '/tmp', LANG: 'C.UTF-8', ...hashSeed, ...variables };
}

function commonLimits(spec: SandboxSpec): string[] {
  return ['prlimit', `--data=${bytesPerProcess(spec)}`, '--core=0'];
}

function python({ interpreter, mountedAt }: Kit, script: string): string[] {
  return [interpreter.executable, '-S', '-B', '-u', '-X', 'utf8', `${mountedAt}/${script}`];
}

function node({ interpreter, mountedAt }: Kit, script: string, resources: Resources): string[] {
  const heapMib = heapMibOf(resources);
  const flags = heapMib < SMALLEST_DEFAULT_HEAP_MIB ? [`--max-old-space-size=${heapMib}`] : [];
  return [interpreter.executable, ...flags, `${mountedAt}/${script}`];
}

/** V8 reports a full heap clearly, but may just crash when the system refuses it memory. */
const heapMibOf = ({ memoryMib }: Resources): number => Math.floor(memoryMib * 0.75);

/**
 * Any V8 flag makes Node throw away its own compiled code, and start a quarter slower. Without one, its heap is half
 * of the lowest limit that it finds on its process or its cgroup. The cap on the whole sandbox is the true limit.
 */
function bytesPerProcess({ runtime, resources }: SandboxSpec): number {
  return (runtime === Runtime.NODE ? 2 * heapMibOf(resources) : resources.memoryMib) * MIB;
}

function cgroupFiles(spec: SandboxSpec): FileTree {
  const names = [
    'memory.max',
    'memory.high',
    'memory/memory.limit_in_bytes',
    'memory/memory.soft_limit_in_bytes',
  ];
  const limit = Buffer.from(`${bytesPerProcess(spec)}\n`);
  return new Map(spec.runtime === Runtime.NODE ? names.map((name) => [name, limit]) : []);
}
