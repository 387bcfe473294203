import { execFile, type ExecFileException } from 'node:child_process';
import { readFileSync, realpathSync } from 'node:fs';
import { promisify } from 'node:util';
import which from 'which';
import { SandboxUnavailableError } from '../sandbox.js';
import { quote } from '../machine/quote.js';

/** Gives a setting of the kernel's, or null if it has none or does not show it. */
type Sysctl = (name: string) => string | null;

const PROFILE = '/etc/apparmor.d/pawl-bwrap';
/** AppArmor refuses the namespace, or the first thing that is done in it. A container's filter words it otherwise. */
const POWERLESS =
  /(setting up uid map|namespace failed): Permission denied|Failed RTM_NEWADDR: Operation not permitted/;
const NO_NAMESPACE = /No permissions to creat|Creating new namespace failed|setting up uid map|RTM_NEWADDR/;
const NO_MOUNT = /Failed to make \/ slave|Can't mount proc|pivot_root/;
/** What a sandbox asks of bubblewrap, around a program that does nothing. */
const PROBE =
  '--unshare-all --ro-bind / / --proc /proc --perms 1777 --size 4096 --tmpfs /tmp --setenv PATH /usr/bin:/bin prlimit true';

export async function findBubblewrap(): Promise<string> {
  if (process.platform !== 'linux')
    throw new SandboxUnavailableError(
      'Serving needs Linux. On Windows use WSL 2, and on macOS a virtual machine.',
    );
  const found = await which('bwrap', { nothrow: true });
  if (found) return found;
  throw new SandboxUnavailableError('bubblewrap is not installed. Install it: apt-get install bubblewrap');
}

/** Throws with the cause and its remedy if bubblewrap cannot work here. It needs no database and no settings. */
export async function checkBubblewrap(): Promise<void> {
  const bwrap = await findBubblewrap();
  await promisify(execFile)(bwrap, PROBE.split(' ')).catch(({ stderr, code, signal }: ExecFileException) => {
    throw diagnose(bwrap, stderr || `It ended with ${code ?? signal}.`);
  });
}

/** Why the bubblewrap at this path made no sandbox, from what it said. */
export function diagnose(bwrap: string, said: string, sysctl: Sysctl = readSysctl): SandboxUnavailableError {
  return new SandboxUnavailableError(
    `No sandbox could be made (${said.trim()}). ${remedyFor(bwrap, said, sysctl)}`,
  );
}

function remedyFor(bwrap: string, said: string, sysctl: Sysctl): string {
  if (/bwrap: Unknown option/.test(said))
    return `${bwrap} is too old: Pawl needs bubblewrap 0.7 or later, which Debian 12 and Ubuntu 24.04 have. Upgrade the system, or build a release from https://github.com/containers/bubblewrap and put it first on PATH.`;
  if (/setuid mode|setuid use/.test(said))
    return `Pawl cannot use a setuid bubblewrap. Run: sudo chmod u-s ${quote(bwrap)}`;
  if (/(execvp|failed to execute) (prlimit|setpriv|unshare): No such file/.test(said))
    return 'util-linux is not installed. Install it: apt-get install util-linux';
  if (POWERLESS.test(said) && sysctl('kernel.apparmor_restrict_unprivileged_userns') !== '0')
    return `AppArmor denies bubblewrap its user namespace, as Ubuntu does since 24.04. To allow it, run this on the host:\n${appArmorCommands(bwrap)}`;
  if (NO_NAMESPACE.test(said)) {
    if (sysctl('kernel.unprivileged_userns_clone') === '0')
      return `User namespaces are switched off. ${setting('kernel.unprivileged_userns_clone=1')}`;
    if (sysctl('user.max_user_namespaces') === '0' || said.includes('ENOSPC'))
      return `The kernel allows too few user namespaces. ${setting('user.max_user_namespaces=65536')}`;
  }
  if (NO_NAMESPACE.test(said) || NO_MOUNT.test(said))
    return 'The container or service that Pawl runs in forbids namespaces or mounts. Give Docker `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`. In a systemd unit, remove RestrictNamespaces, ProtectKernelTunables and ProtectKernelLogs.';
  return 'Pawl needs bubblewrap 0.7 or later, util-linux, and permission to create user namespaces.';
}

/** Ubuntu's own optional profile takes every capability from bubblewrap's children, and templates need some. */
function appArmorCommands(bwrap: string): string {
  const profile = `abi <abi/4.0>, profile pawl-bwrap "${realpathSync(bwrap)}" flags=(unconfined) { userns, }`;
  return `  echo ${quote(profile)} | sudo tee ${PROFILE}\n  sudo apparmor_parser -r ${PROFILE}`;
}

const setting = (line: string): string =>
  `Run: echo ${line} | sudo tee -a /etc/sysctl.d/99-pawl.conf && sudo sysctl --system`;

function readSysctl(name: string): string | null {
  try {
    return readFileSync(`/proc/sys/${name.replace('.', '/')}`, 'latin1').trim();
  } catch {
    return null;
  }
}
