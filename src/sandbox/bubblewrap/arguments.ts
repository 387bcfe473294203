import { lstatSync, readlinkSync } from 'node:fs';
import type { FileTree } from '../../platform/storage/index.js';
import { Runtime } from '../../runtimes/index.js';
import { GUEST } from '../sandbox.js';
import { scratchFolders, type Contents } from '../machine/contents.js';
import { accountFiles, HOST_NAME } from '../machine/etc.js';
import type { SystemView } from '../machine/system-views.js';
import type { Kit } from '../machine/toolchain.js';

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

export interface Host extends SystemView {
  cgroupFolder: string | null;
  /** The user to become, when the server is root. */
  uid: number | null;
}

/** After those that `BubblewrapProcess` uses itself. A shell can name none above 9. */
export const FIRST_TEXT_DESCRIPTOR = 7;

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
  { etcFolder, shown, covers, cgroupFolder }: Host,
): string[] {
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
    ...covers.flatMap(({ path, cover }) => ['--ro-bind', cover, path]),
    ...kits.flatMap(({ folder, mountedAt }) => ['--ro-bind', folder, mountedAt]),
    // A Python template serves other agents too. Each of its sandboxes is sent its own code.
    ...(makesNamespaces && contents.runtime === Runtime.PYTHON
      ? ['--dir', GUEST.originalCode]
      : ['--ro-bind', contents.code, GUEST.originalCode]),
    ...['--dir', '/var', '--symlink', '/tmp', '/var/tmp'],
    ...(contents.layer ? ['--dir', packages, '--ro-bind', contents.layer, contents.layerAt ?? packages] : []),
    ...(contents.bundle ? ['--ro-bind', contents.bundle, GUEST.bundle] : []),
    ...(contents.work ? ['--bind', contents.work, GUEST.work] : []),
    ...(cgroupFolder ? ['--dir', '/sys/fs', '--ro-bind', cgroupFolder, '/sys/fs/cgroup'] : []),
    ...['--proc', '/proc', '--dev', '/dev'],
    ...Object.entries(scratchFolders(contents)).flatMap(scratch),
    // A template's stays empty. Each of its sandboxes gets a working folder of its own.
    ...(makesNamespaces ? ['--remount-ro', GUEST.code] : []),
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
