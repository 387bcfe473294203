import { join } from 'node:path';
import { cliOf, ROOT, type CliOptions } from '../support/cli.js';
import { folderOf } from '../support/folders.js';
import { usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';

const pawl = usePawl();
const cli = cliOf(pawl);

/** Runs a command on a terminal, and presses the keys once it has asked its question. */
async function answer(args: string[], question: string, keys: string, options?: CliOptions) {
  const { child, printed, ended } = cli.spawn(args, { ...options, terminal: true });
  await until(() => printed.stdout.includes(question));
  child.stdin.write(keys);
  const { code, stdout: screen } = await ended;
  return { code, screen };
}

it('applies a HIGH risk only after a yes', async () => {
  const apply = (keys: string) =>
    answer(['apply', join(ROOT, 'examples', 'triage-workflow')], 'HIGH risks?', keys);
  for (const keys of ['\r', 'n\r', '\x03']) expect(await apply(keys)).toMatchObject({ code: 1 });
  expect(await pawl.query('{ currentSnapshot { digest } }')).toBeNull();
  expect(await apply('y\r')).toMatchObject({ code: 0 });
  expect(await pawl.query('{ currentSnapshot { digest } }')).not.toBeNull();
});

it('signs in with a key that it does not show', async () => {
  const options = { env: { XDG_CONFIG_HOME: folderOf(), PAWL_KEY: undefined } };
  const { code, screen } = await answer(['login'], 'Key for', `${pawl.key}\r`, options);
  expect([code, screen.includes(pawl.key!)]).toEqual([0, false]);
  expect(await cli.run(['whoami'], options)).toMatchObject({ code: 0 });
});

it('refuses a pasted secret of several lines, rather than store its first', async () => {
  const set = (keys: string) => answer(['secrets', 'set', 'PEM'], 'PEM', keys);
  expect(await set('-----BEGIN-----\rabc\r-----END-----\r')).toMatchObject({
    code: 2,
    screen: expect.stringContaining('several lines'),
  });
  expect(await cli.json('secrets', 'list')).toEqual([]);
  expect(await set('all-on-one-line\r')).toMatchObject({ code: 0 });
});
