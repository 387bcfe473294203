import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cliOf } from '../support/cli.js';
import { AgentClient } from '../support/client.js';
import { folderOf } from '../support/folders.js';
import { usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { until } from '../support/until.js';
import { emitRetraction, ended, signal } from '../support/waits.js';

const pawl = usePawl();
const cli = cliOf(pawl);
const player = new AgentClient(pawl, 'player');
const playing = (code: string, ...more: string[]) => ['run', 'player', '-p', `code=${code}`, ...more];
const play = (code: string) => player.run({ code });

beforeAll(async () => {
  await pawl.deployed({ 'agent.py': 'import pawl\nexec(pawl.params["code"])' }, 'player');
  await applyProject(pawl, projectOf({ agents: { player: { agents: ['player'] } } }));
});

it('leaves a waiting run, and a turn behind it, when there is no terminal, and says how to go on', async () => {
  const runner = cliOf(await pawl.withScopes(['RUN']));
  const first = await runner.run(playing('pawl.output(pawl.wait("paid", 3600))', '--session', 's'));
  expect(first).toMatchObject({ code: 4, stdout: '' });
  const [, id] = /the signal "paid" until 20\d\d-.*Z: pawl signal (\S+) paid\n/.exec(first.stderr)!;
  expect(first.stderr).toMatch(new RegExp(`RUN_WAITING .* pawl runs follow ${id}\n$`));

  const second = await runner.run(playing('pawl.output(2)', '--session', 's', '--max-wait', '0', '--json'));
  expect(second.code).toBe(4);
  expect(second.stderr).toContain(`Queued behind run ${id}`);
  expect(second.stderr).toContain(`pawl signal ${id} paid`);
  const [{ run }] = JSON.parse(second.stdout).errors;
  expect(run).toMatchObject({ status: 'QUEUED', behind: { id, waits: [{ signal: 'paid' }] } });

  expect(await runner.json('signal', id!, 'paid', '[40]', '--wait')).toMatchObject({ output: [40] });
  expect(await runner.run(['runs', 'follow', run.id])).toMatchObject({ code: 0, stdout: '2\n' });
  expect((await runner.json('signal', id!, 'paid')).errors).toMatchObject([{ code: 'RUN_ENDED' }]);
  expect(await cli.json('runs', 'list', 'player', '--session', 's')).toMatchObject([{ id: run.id }, { id }]);
});

it('stays with a waiting run on a terminal', async () => {
  const { printed, ended } = cli.spawn(playing('pawl.output(pawl.wait("go"))'), { terminal: true });
  const [, id] = await until(() => /pawl signal (\S+) go/.exec(printed.stdout));
  // A command without a terminal, which began later, has given up by then.
  expect(await cli.run(['runs', 'follow', id!])).toMatchObject({ code: 4 });
  await signal(pawl, { id: id! }, 'go', 'went');
  expect(await ended).toMatchObject({ code: 0, stdout: expect.stringContaining('"went"') });
});

it("shows a child's question with its fields, and keeps it open until an answer fits", async () => {
  const ask = `pawl.output(pawl.ask('How many?', [{'name': 'count', 'type': 'integer', 'label': 'Count', 'required': True}]))`;
  const parent = await play(`pawl.output(pawl.start("player", {"code": "${ask}"}).result())`);
  const [{ id, run: child }] = await cli.json('approvals');
  const shown = (await cli.run(['runs', 'show', parent.id])).stdout;
  expect(shown).toContain(`"How many?" waits for an answer: pawl approvals show ${id}`);
  expect(shown).toContain(`SUSPENDED player (${child.id})`);
  expect((await cli.run(['approvals', 'show', id])).stdout).toMatch(
    /Question +How many\?[^]*count +integer +yes +Count[^]*answer \S+ -p count=/,
  );
  const answer = (count: string) => cli.json('approvals', 'answer', id, '-p', `count=${count}`);
  expect((await answer('few')).errors).toMatchObject([{ code: 'PARAM_INVALID', field: 'count' }]);
  await answer('3');
  expect((await ended(pawl, parent)).output).toEqual({ count: 3 });
});

it('shows the stream apart from the result, and saves a file without replacing one', async () => {
  const { stdout, stderr } = await cli.run(
    playing(`
for value in ["Hel", "lo\\x1b[2J", {"done": 1}]: pawl.emit(value)
open("/tmp/a.bin", "wb").write(bytes(range(256)))
pawl.attach("/tmp/a.bin")
pawl.output(pawl.run.id)`),
  );
  const id = JSON.parse(stdout);
  expect(stderr).toContain(`Hello\n{"done":1}\nIt attached a.bin: pawl runs files ${id}\n`);
  expect(await cli.json('runs', 'files', id)).toMatchObject([{ name: 'a.bin', bytes: 256 }]);

  const cwd = folderOf();
  expect(await cli.run(['runs', 'download', id, 'a.bin'], { cwd })).toMatchObject({ code: 0 });
  expect([...readFileSync(join(cwd, 'a.bin'))]).toEqual([...Array(256).keys()]);
  expect((await cli.run(['runs', 'download', id, 'a.bin'], { cwd })).stderr).toContain('FILE_EXISTS');
  expect(readdirSync(cwd)).toEqual(['a.bin']);
});

it('drops the values of a lost answer, and says so where they are printed already', async () => {
  const run = await play('pass');
  await emitRetraction(pawl, run);
  expect((await cli.run(['runs', 'stream', run.id])).stdout).toBe('It is warm\n');
  expect((await cli.run(['runs', 'stream', run.id, '-f'])).stdout).toMatch(
    /^It is cold now\n.* was lost.*\nIt is warm\n$/,
  );
});
