import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { checkBubblewrap, diagnose } from '../../src/sandbox/bubblewrap/diagnosis.js';
import { withDevServer } from '../../src/server/dev.js';
import { examineMachine } from '../../src/server/doctor.js';
import { folderOf } from '../support/folders.js';
import { startPawl } from '../support/pawl.js';

const DENIED = 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted';
const REFUSED = 'bwrap: No permissions to create new namespace, likely because the kernel does not allow it.';
const UBUNTU = { 'kernel.apparmor_restrict_unprivileged_userns': '1' };
const { PATH } = process.env;
afterEach(() => void (process.env.PATH = PATH));

function standIn(name: string, script: string): string {
  const folder = folderOf({ [name]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(folder, name), 0o755);
  process.env.PATH = folder + delimiter + process.env.PATH;
  return join(folder, name);
}

const remedy = (said: string, kernel: Record<string, string>, bwrap = '/bin/sh') =>
  diagnose(bwrap, said, (name) => kernel[name] ?? null).message;

it.each([
  [DENIED, UBUNTU, 'AppArmor denies'],
  ['bwrap: setting up uid map: Permission denied', UBUNTU, 'AppArmor denies'],
  [DENIED, { 'kernel.apparmor_restrict_unprivileged_userns': '0' }, 'seccomp=unconfined'],
  [REFUSED, UBUNTU, 'seccomp=unconfined'],
  [REFUSED, { 'kernel.unprivileged_userns_clone': '0' }, 'kernel.unprivileged_userns_clone=1'],
  ['bwrap: Creating new namespace failed: nesting depth exceeded (ENOSPC)', {}, 'user.max_user_namespaces='],
  ["bwrap: Can't mount proc on /newroot/proc: Operation not permitted", UBUNTU, 'systempaths=unconfined'],
  ['bwrap: Unknown option --size', UBUNTU, 'is too old'],
  ['bwrap: The --size option is not permitted in setuid mode', {}, 'chmod u-s'],
  ['bwrap: execvp prlimit: No such file or directory', {}, 'install util-linux'],
  ['Segmentation fault', UBUNTU, 'Pawl needs bubblewrap 0.7'],
])('answers "%s" under %j', (said, kernel, expected) => {
  expect(remedy(said, kernel)).toContain(said);
  expect(remedy(said, kernel)).toContain(expected);
});

it('gives commands for AppArmor that a shell can run as they are', () => {
  const bwrap = join(folderOf({ "Ann's tools/bwrap": '' }), "Ann's tools/bwrap");
  const sudo = standIn('sudo', 'echo "$@" >> "$0.log"; [ "$1" != tee ] || cat >> "$0.log"');
  execFileSync('sh', ['-ec', remedy(DENIED, UBUNTU, bwrap).replace(/.*\n/, '')], { env: process.env });
  expect(readFileSync(`${sudo}.log`, 'utf8').split('\n')).toEqual([
    'tee /etc/apparmor.d/pawl-bwrap',
    `abi <abi/4.0>, profile pawl-bwrap "${bwrap}" flags=(unconfined) { userns, }`,
    'apparmor_parser -r /etc/apparmor.d/pawl-bwrap',
    '',
  ]);
});

it('says the same from the server, `pawl dev` and `pawl doctor`, until it is mended', async () => {
  const bwrap = standIn('bwrap', `echo '${DENIED}' >&2; exit 1`);
  const { message } = diagnose(bwrap, DENIED);

  await expect(withDevServer(folderOf(), 0, () => Promise.resolve())).rejects.toMatchObject({ message });
  const found: Record<string, string> = {};
  await examineMachine(async (name, work) => {
    found[name] = await work().catch((error: Error) => error.message);
    return false;
  });
  expect(found.sandbox).toBe(message);
  const pawl = await startPawl({ flag: 'stored' });
  expect((await pawl.setFlag(true)).userErrors).toMatchObject([
    { message: expect.stringContaining(message) },
  ]);

  rmSync(bwrap);
  await checkBubblewrap();
  expect((await pawl.setFlag(true)).userErrors).toEqual([]);
});
