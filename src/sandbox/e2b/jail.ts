// The machine keeps a guest from other tenants. The jail inside it gives the guest its limits, and keeps it from E2B's
// daemon, from the machine's network, and from the keeper that enforces those limits.
import { Runtime } from '../../runtimes/index.js';
import type { RelayPlan } from '../channel/programs.js';
import { accountFiles, HOST_NAME } from '../machine/etc.js';
import { scratchFolders } from '../machine/contents.js';
import { quote } from '../machine/quote.js';
import { GUEST, SandboxUnavailableError, type SandboxSpec } from '../sandbox.js';
import { at, GUEST_UID, PLACES } from './layout.js';
import type { Toolchain } from './template.js';

const SYSTEM_PATHS = [
  '/usr',
  '/bin',
  '/lib',
  '/lib64',
  '/etc/alternatives',
  '/etc/fonts',
  '/etc/ld.so.cache',
];
const RELAY = '/run/relay';

/** What a machine has been given. */
export interface Contents extends Pick<SandboxSpec, 'runtime' | 'layer' | 'resources'> {
  /** The room that a copy of the code takes. */
  codeBytes: number;
  hasWork: boolean;
}

/** The shell's command that starts a relay in a jail. It describes the jail on descriptor 3. */
export function jailScript(toolchain: Toolchain, contents: Contents, plan: RelayPlan): string {
  const words = [
    ...['bwrap', '--info-fd', '3', '--die-with-parent', '--new-session', '--hostname', HOST_NAME],
    ...['--unshare-pid', '--unshare-net', '--unshare-ipc', '--unshare-uts'],
    // The relay stays root, where the guest cannot touch it.
    ...['--cap-drop', 'ALL', ...['SETUID', 'SETGID', 'KILL'].flatMap((name) => ['--cap-add', `CAP_${name}`])],
    ...fileSystem(toolchain, contents),
    ...['--file', '4', '/proc/sys/net/ipv4/ip_unprivileged_port_start'],
    ...['--remount-ro', '/dev', '--remount-ro', '/', '--chdir', '/'],
    ...[toolchain.interpreters.NODE.executable, `${RELAY}/relay.js`],
    JSON.stringify({ ...plan, user: { uid: GUEST_UID, gid: GUEST_UID } }),
  ];
  return `exec ${words.map(quote).join(' ')} 4<<<0`;
}

function fileSystem(toolchain: Toolchain, contents: Contents): string[] {
  const { runtime, hasWork } = contents;
  const interpreters = Object.values(toolchain.interpreters);
  const outsideUsr = interpreters
    .flatMap(({ libraries, executable }) => [libraries, executable])
    .filter((path) => !path.startsWith('/usr/'));
  return [
    ...show(at(PLACES.etc), '/etc'),
    ...[...SYSTEM_PATHS, ...outsideUsr].flatMap((path) => show(path, path, '--ro-bind-try')),
    ...interpreters.flatMap(({ hostPackages }) =>
      hostPackages.flatMap((path) => show(at(PLACES.cover[runtime]), path)),
    ),
    ...Object.keys(accountFiles(GUEST_UID, GUEST_UID)).flatMap((path) =>
      show(at(PLACES.accounts) + path, path),
    ),
    ...show(at(PLACES.relay), RELAY),
    ...show(at(PLACES.kit[runtime]), GUEST.kit),
    ...show(at(PLACES.code), GUEST.originalCode),
    ...packages(toolchain, contents),
    ...(hasWork ? show(at(PLACES.work), GUEST.work, '--bind') : []),
    ...['--dir', '/var', '--symlink', '/tmp', '/var/tmp', '--proc', '/proc', '--dev', '/dev'],
    ...Object.entries(scratchFolders(contents)).flatMap(([path, size]) => [
      '--perms',
      '1777',
      '--size',
      `${size}`,
      '--tmpfs',
      path,
    ]),
  ];
}

function packages({ interpreters }: Toolchain, { runtime, layer }: Contents): string[] {
  if (layer !== 'installer') return layer ? show(at(PLACES.layer), GUEST.layer[runtime]) : [];
  const { installer } = interpreters[runtime];
  if (installer)
    return show(installer, `${GUEST.layer[runtime]}/${runtime === Runtime.PYTHON ? 'pip' : 'npm'}`);
  throw new SandboxUnavailableError(
    "E2B's template has no pip. Add python3-pip to it.",
    `installer:${runtime}`,
  );
}

/** Left to bubblewrap, the folders above a mount would be closed to the guest's user. */
function show(source: string, path: string, how = '--ro-bind'): string[] {
  return ['--dir', path.slice(0, path.lastIndexOf('/')) || '/', how, source, path];
}
