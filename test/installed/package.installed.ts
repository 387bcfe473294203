// Run by `npm run test:installed`. These tests fetch from the npm registry, so `npm test` leaves them out.
import { execFile } from 'node:child_process';
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT, runPawl, spawnServer } from '../support/cli.js';
import { Client } from '../support/client.js';
import { createDatabase, queryOn } from '../support/database.js';
import { blocksOf } from '../support/docs.js';
import { folderOf } from '../support/folders.js';

vi.setConfig({ testTimeout: 900_000, hookTimeout: 900_000 });

/** Runs a program as in a user's shell, without the settings that `npm run` passes down for this checkout. */
async function shell(cwd: string, program: string, ...args: string[]) {
  const own = /^npm_(package_|lifecycle_|config_(local_prefix|include|omit)$)/;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !own.test(name)));
  const ran = await promisify(execFile)(program, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return ran.stdout.trim();
}

const install = (cwd: string, ...args: string[]) =>
  shell(cwd, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...args);

/** A repository of the files as they stand, with nothing installed or built. */
const repository = folderOf();
let tarball: string;

beforeAll(async () => {
  const tracked = await shell(ROOT, 'git', 'ls-files', '--cached', '--others', '--exclude-standard');
  for (const path of tracked.split('\n').filter((path) => existsSync(join(ROOT, path))))
    cpSync(join(ROOT, path), join(repository, path));
  await shell(repository, 'git', 'init');
  await shell(repository, 'git', 'add', '.');
  await shell(
    repository,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@localhost',
    'commit',
    '-m',
    'All',
  );
  tarball = join(repository, await shell(ROOT, 'npm', 'pack', '--silent', '--pack-destination', repository));
});

const gitUrl = `git+file://${repository}`;
const globally = (cwd: string, file: string) => install(cwd, '--global', '--prefix', cwd, file);
const packed = (cwd: string) => shell(cwd, 'npm', 'pack', '--silent', '--prefer-offline', gitUrl);

it.each([
  ['a tarball, globally', 'bin', (cwd: string) => globally(cwd, tarball)],
  ['a git URL, globally', 'bin', async (cwd: string) => globally(cwd, await packed(cwd))],
  ['a git URL, into a project', 'node_modules/.bin', (cwd: string) => install(cwd, gitUrl)],
])('serves the API and the dashboard, and runs agents, when installed from %s', async (_, bin, installIn) => {
  const cwd = folderOf({ 'package.json': '{}' });
  await installIn(cwd);
  const options = { cwd, main: join(cwd, bin, 'pawl'), env: { XDG_CONFIG_HOME: folderOf() } };
  const server = await spawnServer(['dev', '--data-dir', 'data', '--tour'], options);

  const page = await (await fetch(`${server.url}/dashboard/`)).text();
  const script = await fetch(new URL(/src="([^"]+\.js)"/.exec(page)![1]!, `${server.url}/dashboard/`));
  expect(script.headers.get('content-type')).toContain('javascript');
  for (const runtime of ['python', 'typescript']) {
    await runPawl(['init', runtime, '--runtime', runtime], options);
    await runPawl(['deploy', runtime], options);
    expect(await runPawl(['run', runtime], options)).toMatchObject({
      stdout: expect.stringContaining('Hello, world!'),
    });
  }
  expect(await server.stop()).toMatchObject({ code: 0 });
});

it('starts from a fresh clone as the README says, under a strict umask', async () => {
  const cwd = folderOf();
  await shell(cwd, 'git', 'clone', repository, '.');
  const [start] = blocksOf('README.md', 'sh');
  // The script stops the server as Ctrl-C would, once it says that it is serving.
  const script = `set -m; umask 077; export XDG_CONFIG_HOME=$PWD/.pawl; ${start!.trim()} -- --port 0 >log 2>&1 &
    until grep -q 'Ctrl-C' log || ! kill -0 $!; do sleep 1; done; kill -INT -- -$!; wait; cat log`;
  expect(await shell(cwd, 'bash', '-c', script)).toMatch(/greeter is back on v1[^]*\/dashboard\/#link=/);
});

describe('the example application', () => {
  const cwd = join(repository, 'examples', 'embedding');

  beforeAll(async () => {
    await install(cwd);
    writeFileSync(join(cwd, 'src', 'types.ts'), TYPES);
    await shell(cwd, 'npm', 'run', 'build');
  });

  it.each(['--express', '--fastify'])(
    'keeps its own tables and schema beside Pawl, with %s',
    async (host) => {
      const env = {
        DATABASE_URL: await createDatabase({ migrated: false }),
        PAWL_DATA_DIR: folderOf(),
        PAWL_ENCRYPTION_KEYS: 'the-encryption-key-of-the-embedding-host',
        PORT: '0',
      };
      const server = await spawnServer([host], { cwd, env, main: 'dist/main.js' });
      const desk = new Client(server.url, undefined);
      const teamFor = async (text: string) =>
        (await desk.query(`mutation { ticketOpen(text: "${text}") { assignee { team } } }`)).assignee.team;
      const change = (code: string) =>
        desk.query('mutation ($code: String!) { rulesChange(code: $code) }', { code });

      expect(await teamFor('A wrong invoice')).toBe('billing');
      await expect(change('# DO NOT SHIP')).rejects.toThrow('agent.py is marked DO NOT SHIP');
      expect(await teamFor('It is broken')).toBe('support');
      expect(await change('import pawl\npawl.output("night")')).toBe(3);
      await queryOn(
        env.DATABASE_URL,
        `insert into switches values ('AGENT_VERSIONED_DISPATCH_ENABLED', false)`,
      );
      expect(await change('import pawl\npawl.output("legacy")')).toBeNull();
      expect(await teamFor('Anything')).toBe('legacy');

      const { types } = await desk.query('{ __schema { types { name } } }');
      expect(
        types
          .map(({ name }: any) => name)
          .filter((name: string) => !name.startsWith('__'))
          .sort(),
      ).toEqual(['Agent', 'Boolean', 'Int', 'Mutation', 'Query', 'String', 'Ticket']);
      expect(
        await queryOn(
          env.DATABASE_URL,
          `select tablename from pg_tables where schemaname = 'public' order by 1`,
        ),
      ).toEqual([{ tablename: 'switches' }, { tablename: 'tickets' }]);
      expect((await server.stop()).stderr).toBe('');
    },
  );
});

/** Compiles only if the package's declarations resolve, and are more than `any`. */
const TYPES = `
import * as pawl from 'pawl';
import type * as sdk from 'pawl/agent';

declare const runs: pawl.RunsService;
// @ts-expect-error A caller comes first.
void runs.dispatch({ agent: 'a' });
// @ts-expect-error A run has no such field.
void (await runs.get(pawl.adminCaller(), 'id')).colour;
// @ts-expect-error The params are an object.
export const params: typeof sdk.params = 1;
`;
