import { cliOf, runPawl } from '../support/cli.js';
import { createDatabase } from '../support/database.js';
import { folderOf } from '../support/folders.js';
import { saying, startPawl } from '../support/pawl.js';
import { ScriptedBuilder } from '../support/scripted-builder.js';
import { until } from '../support/until.js';

it.each([
  ['help keys create', 'pawl keys create '],
  ['keys help create', 'pawl keys create '],
  ['help deploy my-folder', 'pawl deploy '],
  ['help', 'pawl [options]'],
])('shows the right help for `pawl %s`', async (line, usage) => {
  expect(await runPawl(line.split(' '))).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`Usage: ${usage}`),
  });
});

it.each([
  ['agents shw triage', 'show'],
  ['keys craete --json', 'create'],
  ['packages alow', 'allow'],
  ['runs shwo 1', 'show'],
  ['help keys craete', 'create'],
  ['help delpoy', 'deploy'],
])('names the unknown command in `pawl %s`', async (line, meant) => {
  expect(await runPawl(line.split(' '))).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(`unknown command '\\w+'. Did you mean "${meant}"`),
  });
});

it("starts in a project's folder, whatever its files hold", async () => {
  const cwd = folderOf({
    'package.json': '\uFEFF{ "name": "desk" }',
    'graphile-worker.config.js': 'throw new Error("It was run.")',
    '.env/pyvenv.cfg': '',
  });
  const env = { DATABASE_URL: await createDatabase() };
  expect(await runPawl(['db', 'check'], { cwd, env })).toMatchObject({ code: 0, stderr: '' });
});

it('says that a build waits for a slot, and not of the one that has it', async () => {
  const builder = new ScriptedBuilder();
  const pawl = await startPawl({ builder, variables: { PAWL_BUILD_SLOTS: '1' } });
  const held = builder.hold(1);
  const { version } = await (await pawl.createAgent()).deploy(saying('slow'), { wait: false });
  await held.begun;
  const second = cliOf(pawl).spawn(['deploy', '-a', 'second'], { cwd: folderOf(saying('quick')) });
  await until(() => second.printed.stderr.includes('Waiting for a free build slot'));
  expect(await pawl.query(`{ version(id: "${version.id}") { waitsForSlot } }`)).toEqual({
    waitsForSlot: false,
  });
  held.release();
  expect((await second.ended).stdout).toContain('second v1 is live');
});
