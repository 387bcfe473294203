import { statSync } from 'node:fs';
import { join } from 'node:path';
import { cliOf, runPawl, spawnServer } from '../support/cli.js';
import { AgentClient } from '../support/client.js';
import { folderOf, SAVED_AS } from '../support/folders.js';
import { saying, usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';

describe('against a server', () => {
  const pawl = usePawl();
  const cli = cliOf(pawl).run;

  it('uploads no secrets, history or installed packages, and honours .gitignore', async () => {
    const cwd = folderOf({
      'agent.py': 'import lib.helper',
      'lib/helper.py': '',
      'lib/.gitignore': '!keep.log',
      'lib/keep.log': '',
      '.gitignore': SAVED_AS['UTF-16 with CRLF']('*.log\nbuild/\n'),
      ...Object.fromEntries(
        [
          '.env',
          'lib/.env.local',
          '.git/config',
          '.venv/x.py',
          'node_modules/x/index.js',
          'a.log',
          'build/x',
        ].map((path) => [path, '?']),
      ),
    });
    expect(await cli(['deploy', '--agent', 'tidy'], { cwd })).toMatchObject({
      code: 0,
      stdout: 'tidy v1 is live.\n',
    });
    const { activeVersion } = await new AgentClient(pawl, 'tidy').read('activeVersion { files { path } }');
    expect(activeVersion.files.map(({ path }: any) => path)).toEqual([
      'agent.py',
      'lib/helper.py',
      'lib/keep.log',
    ]);
  });

  it('exits with 1 on a failed deploy or run, and says why', async () => {
    await pawl.deployed({ 'agent.py': 'print("\\x1b[2Jtrying")\nraise KeyError("k")' }, 'failing');
    const deploy = await cli(['deploy', folderOf({ 'agent.py': '\ndef f(:' }), '-a', 'failing']);
    expect(deploy).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/v1 is still serving[^]*SYNTAX_ERROR agent.py, line 2/),
    });
    expect(await cli(['run', 'failing'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/\ntrying\n[^]*AGENT_ERROR KeyError/),
    });
  });

  it('takes params from flags and from a file, and prints JSON', async () => {
    await pawl.deployed({ 'agent.py': 'import pawl\nprint("noise")\npawl.output(pawl.params)' }, 'echo');
    const cwd = folderOf({ 'params.json': SAVED_AS['UTF-16 with CRLF']('{\n"a": [1], "b": 2}') });
    const { stdout } = await cli(['run', 'echo', '--params', '@params.json', '-p', 'b=x=y', '--json'], {
      cwd,
    });
    expect(JSON.parse(stdout)).toMatchObject({ status: 'SUCCEEDED', output: { a: [1], b: 'x=y' } });
  });

  it('exits with 2 on bad usage, and 3 on a bad key', async () => {
    expect(await cli(['rollback', 'echo', 'latest'])).toMatchObject({ code: 2 });
    expect(await cli(['flag'], { env: { PAWL_KEY: 'wrong' } })).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('UNAUTHENTICATED'),
    });
  });
});

it('serves from a private database, stores the key for the CLI, and keeps its data across a kill', async () => {
  const env = { XDG_CONFIG_HOME: folderOf() };
  const args = ['dev', '--data-dir', join(folderOf(), 'a data folder')];
  const first = await spawnServer(args, { env });
  expect(statSync(join(env.XDG_CONFIG_HOME, 'pawl', 'credentials.json')).mode & 0o777).toBe(0o600);
  expect(await runPawl(['deploy', folderOf(saying('kept')), '-a', 'a'], { env })).toMatchObject({ code: 0 });
  expect(await runPawl([...args, '--port', '0'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Another Pawl'),
  });
  const [, link] = await until(() => /#link=(\S+)\n/.exec(first.printed.stdout));
  const signIn = await fetch(`${first.url}/session`, { method: 'POST', headers: { 'x-pawl-link': link! } });
  expect(signIn.status).toBe(201);
  await first.stop('SIGKILL');
  const second = await spawnServer(args, { env });
  expect(await runPawl(['run', 'a'], { env })).toMatchObject({ code: 0, stdout: '"kept"\n' });
  expect(await runPawl(['flag', 'off'], { env })).toMatchObject({
    stdout: expect.stringContaining('is off'),
  });
  expect(await second.stop('SIGINT')).toMatchObject({ code: 0, stderr: '' });
});

it('walks the example through a deploy, a refused edit and a rollback', async () => {
  const { code, stdout, stderr } = await runPawl(['demo']);
  expect(stdout.match(/^".*"$/gm)).toEqual([
    '"Hello, world!"',
    '"Good to see you, world!"',
    '"Good to see you, world!"',
    '"Hello, world!"',
  ]);
  expect(stderr).toContain('v3 failed. v2 is still serving.');
  expect(code).toBe(0);
});
