import { existsSync } from 'node:fs';
import { readFile, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { writeTree } from '../../platform/storage/index.js';
import { CERTIFICATE_FILE } from '../network.js';
import { ANY_HOST } from '../channel/names.js';

export const USER = { name: 'agent', home: '/tmp', shell: existsSync('/bin/bash') ? '/bin/bash' : '/bin/sh' };
/** The user ids that Linux systems set aside for short-lived services. */
export const GUEST_UIDS = { first: 61184, count: 4336 };
export const HOST_NAME = 'pawl';

/** Public tables that say nothing of this machine. */
const TABLES = ['mime.types', 'protocols', 'services'];

const FILES = {
  // The working folder and the home may belong to root.
  gitconfig: '[safe]\n\tdirectory = *',
  hostname: HOST_NAME,
  hosts: `127.0.0.1 localhost\n127.0.1.1 ${HOST_NAME}\n::1 ip6-localhost ip6-loopback`,
  'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files dns',
  'resolv.conf': `nameserver ${ANY_HOST}`,
  timezone: 'Etc/UTC',
  // The host's own are mounted over these.
  'alternatives/README': '',
  'fonts/README': '',
  'ld.so.cache': '',
};

const LINKS = {
  localtime: '/usr/share/zoneinfo/Etc/UTC',
  mtab: '/proc/self/mounts',
  'os-release': '/usr/lib/os-release',
  // These differ from one sandbox to the next.
  passwd: '/run/passwd',
  group: '/run/group',
};

/** Where Debian, OpenSSL's own builds and Fedora look. */
export const CERTIFICATES = [
  CERTIFICATE_FILE,
  '/etc/ssl/cert.pem',
  '/etc/pki/tls/cert.pem',
  '/etc/pki/tls/certs/ca-bundle.crt',
];

/** Names what `writeEtc` writes. */
export const describeEtc = (certificate = ''): string => JSON.stringify([FILES, LINKS, TABLES, certificate]);

/** A guest's /etc, which holds none of the host's settings. */
export async function writeEtc(folder: string, certificate?: string): Promise<void> {
  const files = new Map<string, Buffer>(
    Object.entries(FILES).map(([path, text]) => [path, Buffer.from(`${text}\n`)]),
  );
  for (const name of TABLES) if (existsSync(`/etc/${name}`)) files.set(name, await readFile(`/etc/${name}`));
  if (certificate)
    for (const path of CERTIFICATES) files.set(path.slice('/etc/'.length), Buffer.from(certificate));
  await writeTree(folder, files);
  for (const [path, target] of Object.entries(LINKS)) await symlink(target, join(folder, path));
}

/** The files that give the guest's user a name, by their paths. */
export function accountFiles(uid: number, gid: number): Record<string, string> {
  const { name, home, shell } = USER;
  return {
    [LINKS.passwd]: `root:x:0:0::/root:${shell}\n${name}:x:${uid}:${gid}::${home}:${shell}\nnobody:x:65534:65534::/:/bin/false`,
    [LINKS.group]: `root:x:0:\n${name}:x:${gid}:\nnogroup:x:65534:`,
  };
}
