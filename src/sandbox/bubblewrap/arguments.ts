import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { MIB } from '../../platform/index.js';
import { Runtime } from '../../runtimes/index.js';
import type { Interpreter } from '../interpreters.js';
import { GUEST, type SandboxSpec } from '../sandbox.js';

export interface Host {
  interpreter: Interpreter;
  kit: string;
  /** The server's own folders, hidden wherever a system mount would show them. */
  privateFolders: string[];
  emptyFolder: string;
  /** The user to become, when the server is root. */
  uid: number | null;
}

// Not the whole of /usr: servers are often installed under /usr/src or /usr/local, with their secrets.
const SYSTEM_PATHS = [
  ...['/usr/bin', '/usr/lib', '/usr/lib64', '/bin', '/lib', '/lib64'],
  ...['/usr/share/zoneinfo', '/usr/share/nodejs', '/etc/ssl/certs/ca-certificates.crt', '/etc/ld.so.cache'],
].filter((path) => existsSync(path));

const SHARED_MEMORY_SHARE = 8;

const isWithin = (path: string, folder: string): boolean => path === folder || path.startsWith(`${folder}/`);

export function bubblewrapArguments(spec: SandboxSpec, host: Host): string[] {
  return [
    ...isolation(host),
    ...fileSystem(spec, host),
    '--',
    ...dropRoot(host),
    ...caps(spec),
    ...launcher(spec, host),
  ];
}

export function guestVariables({ runtime, variables }: SandboxSpec): Record<string, string> {
  const forSubprocesses = runtime === Runtime.PYTHON && { PYTHONPATH: GUEST.layer.PYTHON };
  return { PATH: '/usr/bin:/bin', HOME: '/tmp', LANG: 'C.UTF-8', ...forSubprocesses, ...variables };
}

function isolation({ uid }: Host): string[] {
  const untilRootIsDropped = ['CAP_SETUID', 'CAP_SETGID', 'CAP_SETPCAP'].flatMap((name) => [
    '--cap-add',
    name,
  ]);
  return [
    ...['--unshare-pid', '--unshare-net', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
    ...['--die-with-parent', '--hostname', 'pawl', '--cap-drop', 'ALL'],
    ...(uid === null ? ['--unshare-user'] : untilRootIsDropped),
  ];
}

function fileSystem(spec: SandboxSpec, { interpreter, kit, privateFolders, emptyFolder }: Host): string[] {
  const own = [interpreter.libraries, interpreter.executable].filter(
    (path) => existsSync(path) && !SYSTEM_PATHS.some((system) => isWithin(path, system)),
  );
  const shown = [...SYSTEM_PATHS, ...own];
  const hidden = [...privateFolders, ...interpreter.hostPackages].filter(
    (path) => shown.some((folder) => path.startsWith(`${folder}/`)) && existsSync(path),
  );
  const outermost = hidden.filter((path) => !hidden.some((other) => path.startsWith(`${other}/`)));
  const scratch = (path: string, bytes: number): string[] => [
    '--perms',
    '1777',
    '--size',
    `${bytes}`,
    '--tmpfs',
    path,
  ];
  const scratchBytes = spec.resources.scratchMib * MIB;
  return [
    ...shown.flatMap(mirror),
    ...outermost.flatMap((path) => ['--ro-bind', emptyFolder, path]),
    ...['--ro-bind', kit, GUEST.kit, '--ro-bind', spec.code, GUEST.code, '--chdir', GUEST.code],
    ...(spec.layer ? ['--ro-bind', spec.layer, GUEST.layer[spec.runtime]] : []),
    ...(spec.work ? ['--bind', spec.work, GUEST.work] : []),
    ...['--proc', '/proc', '--dev', '/dev'],
    ...scratch('/tmp', scratchBytes),
    ...scratch('/dev/shm', scratchBytes / SHARED_MEMORY_SHARE),
    ...['--remount-ro', '/dev', '--remount-ro', '/'],
  ];
}

/** Shows a path of this machine at the same place, read-only. */
function mirror(path: string): string[] {
  const isTopLevelLink = path.lastIndexOf('/') === 0 && lstatSync(path).isSymbolicLink();
  if (isTopLevelLink) return ['--symlink', readlinkSync(path), path];
  // Left to bubblewrap, the folders above a mount would be closed to the guest's user.
  return ['--dir', path.slice(0, path.lastIndexOf('/')) || '/', '--ro-bind', path, path];
}

/** The process limit does not bind root, even inside a user namespace, so the guest becomes someone else. */
function dropRoot({ uid }: Host): string[] {
  if (uid === null) return [];
  return [
    'setpriv',
    `--reuid=${uid}`,
    `--regid=${uid}`,
    '--clear-groups',
    '--bounding-set=-all',
    '--inh-caps=-all',
  ];
}

function caps({ resources }: SandboxSpec): string[] {
  return ['prlimit', `--data=${resources.memoryMib * MIB}`, `--nproc=${resources.processes}`, '--core=0'];
}

function launcher({ runtime, resources }: SandboxSpec, { interpreter }: Host): string[] {
  if (runtime === Runtime.PYTHON) {
    return [interpreter.executable, '-I', '-S', '-B', '-u', '-X', 'utf8', `${GUEST.kit}/launch.py`];
  }
  // Node cannot join its own stderr to stdout, which is where native code and subprocesses should write too.
  const joined = ['sh', '-c', 'exec "$@" 2>&1', 'sh'];
  // V8 reports a full heap clearly, but may just crash when the system refuses it memory.
  const heapMib = Math.floor(resources.memoryMib * 0.75);
  return [...joined, interpreter.executable, `--max-old-space-size=${heapMib}`, `${GUEST.kit}/launch.js`];
}
