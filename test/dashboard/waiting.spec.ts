import { readFileSync } from 'node:fs';
import { confirm, pane, press, see, useBrowser } from '../support/browser.js';
import { succeeded, type AgentClient } from '../support/client.js';
import { deployDesk, DESK_SPECS } from '../support/desk-agent.js';
import { saying, usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { emitRetraction, ended } from '../support/waits.js';

vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 });
const pawl = usePawl();
const browser = useBrowser();
let desk: AgentClient;

beforeAll(async () => {
  await applyProject(pawl, projectOf(DESK_SPECS));
  desk = await deployDesk(pawl);
});

it('takes a run from a file and a session, through a question and a signal, to its result', async () => {
  const page = await browser.open(pawl, 'agents/desk');
  await press(page, 'Run');
  const uploaded = page.waitForResponse('**/files?*');
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('the notes') });
  await uploaded;
  await page.getByLabel('Uploading').waitFor({ state: 'detached' });
  await page.getByLabel('Session').fill('user/42');
  await confirm(page, 'Start the run');
  await see(pane(page, 'Stream'), 'Reading the notes');
  await see(pane(page, 'Timeline'), 'helper');
  await see(pane(page, 'Files'), 'Param notes');
  const id = page.url().split('/').at(-1)!;

  const [saved] = await Promise.all([page.waitForEvent('download'), press(page, 'Download summary.txt')]);
  expect([saved.suggestedFilename(), readFileSync(await saved.path(), 'utf8')]).toEqual([
    'summary.txt',
    'THE NOTES',
  ]);

  await page.getByRole('link', { name: 'Approvals 1 waiting' }).click();
  await page.getByRole('heading', { name: 'Approvals' }).waitFor();
  await see(page, 'Publish <b>this</b>?');
  await press(page, 'Answer');
  await page.getByRole('checkbox', { name: 'Publish' }).check();
  await press(page, 'Send the answer');
  await see(page, 'Copies is required.');
  await page.getByLabel('Copies').fill('3');
  await confirm(page, 'Send the answer');

  const next = (await desk.dispatch({ session: 'user/42' })).run;
  await page.goto(`${pawl.url}/dashboard/default/runs/${next.id}`);
  await see(pane(page, 'Waiting for'), `Run ${id.slice(-8)}, an earlier turn`);
  await see(pane(page, 'Waiting for'), /Times out in 2d, on /);
  await press(page, 'Send paid');
  await page.getByLabel('Payload').fill('{"amount": 40}');
  await confirm(page, 'Send');
  expect((await ended(pawl, { id })).output).toEqual([{ publish: true, copies: 3 }, { amount: 40 }]);

  await press(page, 'Decline');
  await page.getByLabel('Comment').fill('Not today');
  await confirm(page, 'Decline');
  await see(page.getByRole('alert'), 'Not today');
  await see(page.getByRole('treeitem', { name: /pawl.state.set/ }), 'cursor = {"page":7}');
  await page.getByRole('treeitem', { name: /vault.open Denied/ }).click();
  await see(pane(page, 'What would allow it'), /name: desk[^]*tool\.vault\.open/);
});

it('reads and clears state, which a rollback says that it leaves', async () => {
  const agent = await pawl.deployed(saying('one'));
  const code =
    'import pawl\nfor key in ["a1", "a2", "b"]: pawl.state.set(key, [key])\npawl.session.set("a1", 5)';
  succeeded(await agent.deploy({ 'agent.py': code }));
  await agent.dispatch({ session: 'x&y', wait: true });
  const keys = async (session?: string) => {
    const query =
      'query ($agent: String!, $session: String) { state(agent: $agent, session: $session) { nodes { key } } }';
    return (await pawl.query(query, { agent: agent.name, session })).nodes.map(({ key }: any) => key);
  };

  const page = await browser.open(pawl, `agents/${agent.name}/versions`);
  await press(page, 'Roll back');
  await see(page.getByRole('dialog'), 'It does not undo');
  await confirm(page, 'Roll back');
  await see(page.getByRole('alert'), /state/);

  await page.getByRole('tab', { name: 'State' }).click();
  await press(page, 'a2');
  await see(pane(page, 'Value'), '"a2"');
  await page.keyboard.press('Escape');
  await page.getByLabel('Keys that begin with').fill('a');
  await press(page, 'Clear these');
  await confirm(page, 'Delete');
  expect([await keys(), await keys('x&y')]).toEqual([['b'], ['a1']]);

  await page.getByRole('link', { name: 'x&y' }).click();
  await press(page, 'Delete a1');
  await confirm(page, 'Delete');
  await see(page, 'Nothing is stored');
  expect([await keys(), await keys('x&y')]).toEqual([['b'], []]);
});

it("drops a lost answer from the stream, and shows a version's warnings", async () => {
  const agent = await pawl.deployed(saying('one'));
  const run = await agent.run();
  await emitRetraction(pawl, run);
  const page = await browser.open(pawl, `runs/${run.id}`);
  await see(pane(page, 'Stream'), /^It is warm$/);

  const warnings = [{ code: 'IMPORT_NOT_FOUND', message: 'It may load nothing.', file: 'agent.py', line: 3 }];
  await pawl.sql(
    'update pawl.agent_versions set warnings = $2 where id = (select version_id from pawl.agent_runs where id = $1)',
    [run.id, JSON.stringify(warnings)],
  );
  await page.getByRole('link', { name: 'v1' }).click();
  await see(page.getByRole('alert'), 'agent.py:3: It may load nothing.');
});
