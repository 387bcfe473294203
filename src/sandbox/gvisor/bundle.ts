// What runsc is given: a root folder, and a description in the format of the OCI runtime specification.
import { lstat, readlink, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { makePublicFolder, writeTree } from '../../platform/storage/index.js';
import { Runtime } from '../../runtimes/index.js';
import { addressesOf } from '../channel/addresses.js';
import { LAUNCHER, type RelayPlan } from '../channel/programs.js';
import { scratchFolders, type Contents } from '../machine/contents.js';
import { accountFiles, GUEST_UIDS, HOST_NAME } from '../machine/etc.js';
import { guestVariables, heapMibOf, python } from '../machine/guest-process.js';
import type { SystemView } from '../machine/system-views.js';
import type { Kit } from '../machine/toolchain.js';
import { GUEST } from '../sandbox.js';

export interface Parts {
  contents: Contents;
  kit: Kit;
  relay: Kit;
  view: SystemView;
}

/** Each sandbox has a kernel of its own to count its processes, so one user does for all. */
const UID = GUEST_UIDS.first;
/** The relay is root there, so that the agent cannot signal it, and its threads do not count against the agent. */
const RELAY_MAY = ['CAP_SETUID', 'CAP_SETGID', 'CAP_KILL', 'CAP_SYS_RESOURCE'];
/** gVisor's network hands a packet on in the background, and a thread that it wakes looks asleep until it has run. */
const WAKING_MS = 2;
const NEW_USER = 0x10000000;

/** In a user namespace of its own, an agent would be free of the limit on processes. */
const SECCOMP = {
  defaultAction: 'SCMP_ACT_ALLOW',
  syscalls: [
    {
      names: ['unshare', 'clone'],
      action: 'SCMP_ACT_ERRNO',
      args: [{ index: 0, op: 'SCMP_CMP_MASKED_EQ', value: NEW_USER, valueTwo: NEW_USER }],
    },
    // Its flags cannot be filtered. With no tracer it seems not to exist, and the C library falls back on `clone`.
    { names: ['clone3'], action: 'SCMP_ACT_TRACE' },
    { names: ['ptrace'], action: 'SCMP_ACT_ERRNO' },
  ],
};

export async function writeBundle(folder: string, parts: Parts): Promise<void> {
  const root = await makePublicFolder(join(folder, 'root'));
  const accounts = Object.entries(accountFiles(UID, UID));
  await writeTree(root, new Map(accounts.map(([path, text]) => [path.slice(1), Buffer.from(`${text}\n`)])));
  await symlink('/tmp', join(await makePublicFolder(join(root, 'var')), 'tmp'));
  const mirrored: string[] = [];
  for (const path of parts.view.shown) {
    const isTopLevelLink = dirname(path) === '/' && (await lstat(path)).isSymbolicLink();
    if (isTopLevelLink) await symlink(await readlink(path), join(root, path));
    else mirrored.push(path);
  }
  await writeFile(join(folder, 'config.json'), JSON.stringify(describe(parts, mirrored)));
}

function describe(parts: Parts, mirrored: string[]): object {
  const { contents, relay } = parts;
  const { processes } = contents.resources;
  return {
    ociVersion: '1.0.2',
    hostname: HOST_NAME,
    root: { path: 'root', readonly: true },
    mounts: mountsOf(parts, mirrored),
    process: {
      args: [relay.interpreter.executable, `${relay.mountedAt}/relay.js`, JSON.stringify(planOf(parts))],
      env: ['PATH=/usr/bin:/bin'],
      cwd: '/',
      user: { uid: 0, gid: 0 },
      capabilities: { bounding: RELAY_MAY, effective: RELAY_MAY, permitted: RELAY_MAY },
      noNewPrivileges: true,
      rlimits: [{ type: 'RLIMIT_NPROC', soft: processes, hard: processes }],
    },
    linux: {
      namespaces: ['pid', 'network', 'ipc', 'uts', 'mount'].map((type) => ({ type })),
      seccomp: SECCOMP,
    },
  };
}

function mountsOf({ contents, kit, relay, view }: Parts, mirrored: string[]): object[] {
  const bind = (source: string, destination: string, access = 'ro'): object => ({
    type: 'bind',
    source,
    destination,
    options: ['rbind', access],
  });
  const scratch = ([destination, bytes]: [string, number]): object => ({
    type: 'tmpfs',
    source: 'tmpfs',
    destination,
    options: [`size=${bytes}`, 'mode=1777'],
  });
  const { runtime, code, layer, layerAt, work } = contents;
  return [
    bind(view.etcFolder, '/etc'),
    ...mirrored.map((path) => bind(path, path)),
    ...view.covers.map(({ path, cover }) => bind(cover, path)),
    ...[kit, relay].map(({ folder, mountedAt }) => bind(folder, mountedAt)),
    bind(code, GUEST.originalCode),
    ...(layer ? [bind(layer, layerAt ?? GUEST.layer[runtime])] : []),
    ...(work ? [bind(work, GUEST.work, 'rw')] : []),
    ...Object.entries(scratchFolders(contents)).map(scratch),
  ];
}

function planOf({ contents, kit }: Parts): RelayPlan {
  const { runtime, resources, network } = contents;
  const heap = `--max-old-space-size=${heapMibOf(resources)}`;
  const launcher =
    runtime === Runtime.PYTHON
      ? python(kit, LAUNCHER.PYTHON)
      : [kit.interpreter.executable, '--use-openssl-ca', heap, `${kit.mountedAt}/${LAUNCHER.NODE}`];
  return {
    addresses: addressesOf(network),
    command: [...launcher, '--copy'],
    folder: GUEST.code,
    variables: { ...guestVariables(contents), PWD: GUEST.code },
    user: { uid: UID, gid: UID },
    wakingMs: WAKING_MS,
  };
}
