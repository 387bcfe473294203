import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { once } from 'node:events';
import { cliOf, runPawl } from '../support/cli.js';
import { createDatabase } from '../support/database.js';
import { folderOf, SAVED_AS } from '../support/folders.js';
import { decide, grant } from '../support/gateway.js';
import { ADMIN_KEY, saying, startPawl, usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';

const pawl = usePawl();
const cli = cliOf(pawl);

describe('login', () => {
  it('stores only a key that works, for that server alone, until logout', async () => {
    const env = { XDG_CONFIG_HOME: folderOf() };
    const login = (input: string) => runPawl(['login', `${pawl.url}/graphql`], { env, input });
    expect(await login('wrong\n')).toMatchObject({ code: 3 });
    expect((await runPawl(['whoami', '--url', pawl.url], { env })).stderr).toContain('NO_KEY');
    expect(await login(`\uFEFF${ADMIN_KEY}\r\n`)).toMatchObject({ code: 0 });
    expect((await runPawl(['whoami'], { env })).stdout).toContain(`admin on ${pawl.url}`);
    expect((await runPawl(['whoami', '--url', 'http://127.0.0.1:1'], { env })).stderr).toContain('NO_KEY');
    await runPawl(['logout'], { env });
    expect((await runPawl(['whoami'], { env })).stderr).toContain('NO_KEY');
  });

  it('says so when another program answers', async () => {
    const other = createServer((_, response) => response.writeHead(404).end('{"message":"no"}'));
    await once(other.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${(other.address() as AddressInfo).port}`;
    const result = await runPawl(['login', url], { input: 'key' }).finally(() => other.close());
    expect(result).toMatchObject({ code: 3, stderr: expect.stringContaining('HTTP 404, is not Pawl') });
  });
});

it('creates an environment and a key, revokes the key once confirmed, and shows who did it', async () => {
  await cli.json('environments', 'create', 'staging');
  const { id, key } = await cli.json('keys', 'create', 'ci', '--scopes', 'read,Deploy', '-e', 'staging');
  const whoami = () => cli.run(['whoami'], { env: { PAWL_KEY: key } });
  expect(await cli.run(['keys', 'revoke', id])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--yes'),
  });
  expect((await whoami()).stdout).toContain('READ, DEPLOY in staging');
  await cli.json('keys', 'revoke', id, '--yes');
  expect(await whoami()).toMatchObject({ code: 3 });
  expect(await cli.json('keys', '-e', 'staging')).toMatchObject([{ id, revokedAt: expect.any(String) }]);
  expect(await cli.json('environments')).toMatchObject([{ name: 'default' }, { name: 'staging' }]);
  expect(await cli.json('changes', `key:${id}`, '-e', 'staging')).toMatchObject([
    { action: 'key.revoked', actor: 'admin' },
    { action: 'key.created' },
  ]);
});

it('lists and shows agents and runs', async () => {
  const agent = await pawl.deployed(
    { 'agent.py': 'import pawl\nprint("hi")\nassert pawl.params["ok"]' },
    'listed',
  );
  const [bad, good] = [await agent.run({ ok: false }), await agent.run({ ok: true })];
  expect((await cli.run(['agents'])).stdout).toMatch(/^listed +python +v1 /m);
  expect((await cli.run(['agents', 'show', 'listed'])).stdout).toMatch(/Serving +v1/);
  expect(await cli.json('runs', 'listed', '-n', '1')).toMatchObject([{ id: good.id }]);
  expect(await cli.json('runs', 'list', 'listed', '--status', 'failed')).toMatchObject([{ id: bad.id }]);
  expect((await cli.run(['runs', 'show', bad.id])).stdout).toMatch(
    /Params +{"ok":false}\nError +AGENT_ERROR/,
  );
  expect((await cli.run(['logs', 'listed'])).stdout).toBe('hi\n');
  expect((await cli.run(['logs', bad.id])).stdout).toContain('AssertionError');

  await agent.deploy(saying('two'));
  await agent.run();
  expect(await cli.json('runs', 'listed', '--at', 'v1')).toMatchObject([{ id: good.id }, { id: bad.id }]);
  expect(await cli.json('runs', 'listed', '--at', 'v9')).toEqual([]);
  expect((await cli.run(['runs', '--at', 'v1'])).stderr).toContain('Name the agent');
});

it('runs a workflow, names the approval that its step waits for, and goes on once it is given', async () => {
  await pawl.deployed(
    { 'agent.py': 'import pawl\npawl.call("tool.pay.default")\npawl.output("paid")' },
    'payer',
  );
  await grant(pawl, 'payer', {
    tools: { pay: { type: 'mock', safety: { requiresApproval: true } } },
    workflows: {
      checkout: { steps: [{ id: 'pay', agent: 'payer' }], output: { value: '${steps.pay.output}' } },
    },
  });
  const { printed, ended } = cli.spawn(['run', '--workflow', 'checkout', '--max-wait', 'forever']);
  const [, id] = await until(() => /pawl approvals show (\S+)\n/.exec(printed.stderr));
  await decide(pawl, id!);
  expect(await ended).toMatchObject({ code: 0, stdout: '"paid"\n' });
  const [run] = await cli.json('runs', '--workflow', 'checkout');
  expect((await cli.run(['runs', 'show', run.id])).stdout).toMatch(/Step pay +SUCCEEDED/);
});

describe('logs --follow', () => {
  it("shows an agent's newest run, and each new one", async () => {
    const agent = await pawl.deployed({ 'agent.py': 'import pawl\nprint(pawl.params["say"])' });
    await agent.run({ say: 'older' });
    await agent.run({ say: 'newest' });
    const { printed, stop } = cli.spawn(['logs', agent.name, '--follow']);
    await until(() => printed.stdout.includes('SUCCEEDED'));
    const { id } = await agent.run({ say: 'later' });
    await until(() => printed.stdout.includes(id));
    expect((await stop()).stdout.match(/older|newest|later/g)).toEqual(['newest', 'later']);
  });

  it('goes on across a restart of the server, and repeats nothing', async () => {
    const worker = await startPawl();
    const api = await worker.sibling({ worker: false });
    const agent = await worker.deployed({
      'agent.py': 'import time\nfor i in range(9999):\n print(i)\n time.sleep(0.05)',
    });
    const { run } = await agent.dispatch();
    const { printed, ended } = cliOf(api).spawn(['logs', run.id, '--follow']);
    await until(() => printed.stdout);
    await api.restart({ port: Number(new URL(api.url).port) });
    await worker.must('runCancel', { id: run.id });
    expect(await ended).toMatchObject({ code: 0, stdout: (await worker.waitForRun(run.id)).logText });
  });
});

describe('doctor', () => {
  const examine = async (env: Record<string, string>) => {
    const { code, stdout } = await runPawl(['doctor', '--json'], { env });
    const failed = JSON.parse(stdout).filter(({ ok }: any) => !ok);
    return { code, ...Object.fromEntries(failed.map(({ name, message }: any) => [name, message])) };
  };

  it('passes on a machine that can serve', async () => {
    expect(await examine({ PAWL_URL: pawl.url, PAWL_KEY: ADMIN_KEY })).toEqual({ code: 0 });
  });

  it('names each fix', async () => {
    expect(
      await examine({ PATH: folderOf(), DATABASE_URL: await createDatabase({ migrated: false }) }),
    ).toMatchObject({
      code: 1,
      sandbox: expect.stringContaining('install bubblewrap'),
      database: expect.stringContaining('pawl db migrate'),
    });
    expect(await examine({ DATABASE_URL: await createDatabase(), PAWL_PYTHON: '/no/python' })).toEqual({
      code: 1,
      runtimes: expect.stringContaining('set PAWL_PYTHON'),
    });
  });
});

it('stages a version, tries it, and deploys another as a canary', async () => {
  await pawl.deployed(saying('one'), 'staged');
  const deploy = (...options: string[]) =>
    cli.json('deploy', folderOf(saying('next')), '-a', 'staged', ...options);
  expect(await deploy('--no-activate')).toMatchObject({ number: 2, status: 'READY', serving: 1 });
  expect(await cli.json('run', 'staged', '--at', 'v2')).toMatchObject({ output: 'next' });
  expect(await deploy('--canary', '10', '--min-runs', '5')).toMatchObject({ status: 'CANARY', serving: 1 });
  expect(await deploy('--expect', '0')).toMatchObject({ errors: [{ code: 'VERSION_CONFLICT' }] });
});

it('reads a .env file however it was saved', async () => {
  const text = `# A note\n  \nDATABASE_URL=${await createDatabase()}\n`;
  const cwd = folderOf({ '.env': SAVED_AS['UTF-16 with CRLF'](text) });
  expect(await runPawl(['db', 'check'], { cwd, env: { DATABASE_URL: undefined } })).toMatchObject({
    code: 0,
  });
});

it('prints errors as JSON too, and refuses a number that would be rounded', async () => {
  await pawl.deployed(saying('x'), 'exact');
  const codeOf = async (...args: string[]) => (await cli.json(...args)).errors[0].code;
  expect(await codeOf('runs', '--status', 'sleepy')).toBe('USAGE');
  expect(await codeOf('agents', 'show', 'nobody')).toBe('AGENT_NOT_FOUND');
  expect(await codeOf('run', 'exact', '--params', '{"id": 9007199254740993}')).toBe('INVALID_INPUT');
});

it('uses colour only on a terminal or when forced, and never under NO_COLOR', async () => {
  const isColoured = async (env: Record<string, string>) =>
    (await cli.run(['environments'], { env })).stdout.includes('\x1b[');
  expect(await isColoured({ NO_COLOR: '', FORCE_COLOR: '', CI: '1' })).toBe(false);
  expect(await isColoured({ NO_COLOR: '', FORCE_COLOR: '1' })).toBe(true);
  expect(await isColoured({ NO_COLOR: '1', FORCE_COLOR: '1' })).toBe(false);
});

it('shows why a run waits for a worker', async () => {
  const alone = await startPawl();
  const agent = await alone.deployed(saying('one'));
  await alone.restart({ variables: { PAWL_PYTHON: '/missing/python' } });
  const { run } = await agent.dispatch();
  await until(async () => (await alone.run(run.id, 'waitingFor')).waitingFor);
  expect((await cliOf(alone).run(['runs', 'show', run.id])).stdout).toMatch(
    /Waiting for a worker .*\/missing\/python/,
  );
});
