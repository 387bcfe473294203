import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { MIB } from '../../platform/index.js';
import type { FileTree } from '../../platform/storage/index.js';
import { Runtime } from '../../runtimes/index.js';
import { GUEST, type SandboxSpec } from '../sandbox.js';
import { accountFiles, HOST_NAME } from '../machine/etc.js';
import type { Kit } from '../machine/toolchain.js';

/** A spec whose parts have become folders of this machine. */
export interface Contents extends Omit<SandboxSpec, 'code' | 'layer' | 'work'> {
  code: string;
  /** The room that a copy of the code takes. */
  codeBytes: number;
  layer: string | null;
  /** Where the layer goes, when it is the folder of a single package. */
  layerAt?: string;
  work?: string;
  /** The folder of a Node image's bundled packages. */
  bundle?: string;
}

/** What bubblewrap starts. */
export interface Command {
  kits: Kit[];
  words: string[];
  variables: Record<string, string>;
  seccomp: Buffer;
  /** What it finds in /sys/fs/cgroup. */
  cgroupFiles: FileTree;
  makesNamespaces: boolean;
}

export interface Host {
  /** The server's own folders, hidden wherever a system mount would show them. */
  privateFolders: string[];
  emptyFolder: string;
  etcFolder: string;
  /** What a Python guest finds in place of the host's packages. */
  siteFolder: string;
  cgroupFolder: string | null;
  /** The user to become, when the server is root. */
  uid: number | null;
}

// Not the whole of /usr: servers are often installed under /usr/src or /usr/local, with their secrets.
const SYSTEM_PATHS = [
  ...['/usr/bin', '/usr/lib', '/usr/lib64', '/bin', '/lib', '/lib64'],
  ...['/usr/libexec', '/etc/alternatives', '/etc/fonts', '/etc/ld.so.cache'],
  ...['fonts', 'git-core', 'nodejs', 'perl', 'perl5', 'zoneinfo'].map((name) => `/usr/share/${name}`),
].filter((path) => existsSync(path));

const SHARED_MEMORY_SHARE = 8;
/** After those that `BubblewrapProcess` uses itself. A shell can name none above 9. */
export const FIRST_TEXT_DESCRIPTOR = 7;

const isWithin = (path: string, folder: string): boolean => path === folder || path.startsWith(`${folder}/`);

export function bubblewrapArguments(contents: Contents, command: Command, host: Host): string[] {
  return [
    ...isolation(command, host),
    ...fileSystem(contents, command, host),
    ...Object.keys(textFiles(host)).flatMap((path, index) => [
      '--file',
      `${FIRST_TEXT_DESCRIPTOR + index}`,
      path,
    ]),
    ...['--remount-ro', '/dev', '--remount-ro', '/'],
    ...Object.entries(command.variables).flatMap(([name, value]) => ['--setenv', name, value]),
    '--',
    ...dropRoot(command, host),
    ...command.words,
  ];
}

/** What bubblewrap writes as it makes a sandbox, by path. It reads each from a descriptor, in this order. */
export function textFiles({ uid }: Host): Record<string, string> {
  return {
    // A setting of the sandbox's own network, by which a launcher with no capability can open ports 53, 80 and 443.
    '/proc/sys/net/ipv4/ip_unprivileged_port_start': '0',
    ...accountFiles(uid ?? process.getuid!(), uid ?? process.getgid!()),
  };
}

/** Each folder that a guest may write into, and its size in bytes. */
export function scratchFolders({ resources, codeBytes }: Contents): Record<string, number> {
  const bytes = resources.scratchMib * MIB;
  return { [GUEST.code]: bytes + codeBytes, '/tmp': bytes, '/dev/shm': bytes / SHARED_MEMORY_SHARE };
}

function isolation({ makesNamespaces }: Command, { uid }: Host): string[] {
  const untilRootIsDropped = ['SETUID', 'SETGID', 'SETPCAP', ...(makesNamespaces ? ['SYS_ADMIN'] : [])];
  return [
    ...['--unshare-pid', '--unshare-net', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
    ...['--die-with-parent', '--hostname', HOST_NAME, '--cap-drop', 'ALL'],
    ...(uid === null
      ? ['--unshare-user']
      : untilRootIsDropped.flatMap((name) => ['--cap-add', `CAP_${name}`])),
  ];
}

function fileSystem(
  contents: Contents,
  { kits, makesNamespaces }: Command,
  { privateFolders, emptyFolder, etcFolder, siteFolder, cgroupFolder }: Host,
): string[] {
  const interpreters = kits.map(({ interpreter }) => interpreter);
  const own = interpreters
    .flatMap(({ libraries, executable }) => [libraries, executable])
    .filter((path) => existsSync(path) && !SYSTEM_PATHS.some((system) => isWithin(path, system)));
  const shown = [...new Set([...SYSTEM_PATHS, ...own])];
  const hidden = [...privateFolders, ...interpreters.flatMap(({ hostPackages }) => hostPackages)].filter(
    (path) => shown.some((folder) => path.startsWith(`${folder}/`)) && existsSync(path),
  );
  const outermost = hidden.filter((path) => !hidden.some((other) => path.startsWith(`${other}/`)));
  const coverFor = (path: string): string =>
    contents.runtime === Runtime.PYTHON && !privateFolders.includes(path) ? siteFolder : emptyFolder;
  const packages = GUEST.layer[contents.runtime];
  const scratch = ([path, bytes]: [string, number]): string[] => [
    '--perms',
    '1777',
    '--size',
    `${bytes}`,
    '--tmpfs',
    path,
  ];
  return [
    ...['--ro-bind', etcFolder, '/etc', '--dir', '/run'],
    ...shown.flatMap(mirror),
    ...outermost.flatMap((path) => ['--ro-bind', coverFor(path), path]),
    ...kits.flatMap(({ folder, mountedAt }) => ['--ro-bind', folder, mountedAt]),
    ...['--ro-bind', contents.code, GUEST.originalCode, '--dir', '/var', '--symlink', '/tmp', '/var/tmp'],
    ...(contents.layer ? ['--dir', packages, '--ro-bind', contents.layer, contents.layerAt ?? packages] : []),
    ...(contents.bundle ? ['--ro-bind', contents.bundle, GUEST.bundle] : []),
    ...(contents.work ? ['--bind', contents.work, GUEST.work] : []),
    ...(cgroupFolder ? ['--dir', '/sys/fs', '--ro-bind', cgroupFolder, '/sys/fs/cgroup'] : []),
    ...['--proc', '/proc', '--dev', '/dev'],
    ...Object.entries(scratchFolders(contents)).flatMap(scratch),
    // A template only looks at the code. Each of its sandboxes gets a working folder of its own.
    ...(makesNamespaces ? ['--ro-bind', contents.code, GUEST.code] : []),
    ...['--chdir', GUEST.code],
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
function dropRoot({ makesNamespaces }: Command, { uid }: Host): string[] {
  if (uid === null) return [];
  return [
    // For root, bubblewrap covers parts of /proc, and the kernel then lets no other user mount a new one.
    ...(makesNamespaces ? ['unshare', '--mount-proc'] : []),
    ...[
      'setpriv',
      `--reuid=${uid}`,
      `--regid=${uid}`,
      '--clear-groups',
      '--bounding-set=-all',
      '--inh-caps=-all',
    ],
  ];
}
