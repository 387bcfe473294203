import type { Page } from 'playwright-core';
import { confirm, loseAnswers, pane, press, see, useBrowser, write } from '../support/browser.js';
import { Client, succeeded, type AgentClient } from '../support/client.js';
import { usePawl } from '../support/pawl.js';
import { FAILS_TO_BUILD, ScriptedBuilder } from '../support/scripted-builder.js';

vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 });
const builder = new ScriptedBuilder();
const pawl = usePawl({ builder, flag: 'stored', variables: { PAWL_BUILD_SLOTS: '1' } });
const browser = useBrowser();
beforeAll(async () => void succeeded(await pawl.setFlag(true)));

const CANARY = { canary: { percent: 10 } };
const program = (first: string, last: string) => `a = ${first}\nb = 0\nc = 0\nd = ${last}\n`;
const files = (first: string, last: string) => ({ 'agent.py': program(first, last) });
const open = (agent: AgentClient, tab = 'code') => browser.open(pawl, `agents/${agent.name}/${tab}`);
const code = (page: Page) => page.getByRole('textbox', { name: 'agent.py', exact: true });
const type = (page: Page, text: string) => write(page, 'agent.py', text);
const filesOf = async (agent: AgentClient, number: number) => {
  const { version } = await agent.read(`version(number: ${number}) { files { path content } }`);
  return Object.fromEntries(version.files.map(({ path, content }: any) => [path, content]));
};
async function choose(page: Page, way: string) {
  await press(page, 'Other ways to deploy');
  await page.getByRole('menuitem', { name: way }).click();
}

describe('a conflict', () => {
  it('shows the other change, and keeps the mode whether it is overwritten or merged', async () => {
    const agent = await pawl.deployed(files('1', '1'));
    const page = await open(agent);
    await type(page, program('2', '1'));
    succeeded(await agent.deploy(files('1', '"theirs"')));
    await choose(page, 'Build without serving');
    await see(page, 'Nothing was saved. v2 is still serving.');
    await see(page.getByLabel('agent.py after'), '"theirs"');
    await press(page, 'Deploy mine anyway');
    await see(page, 'v3 is built, and not live.');
    expect(await filesOf(agent, 3)).toEqual(files('2', '1'));

    await type(page, program('3', '1'));
    succeeded(await agent.deploy({ ...files('2', '"again"'), 'theirs.txt': 'kept' }));
    await choose(page, 'Deploy as a canary');
    await press(page, 'Merge');
    await see(code(page), '"again"');
    await page.keyboard.press('Control+S');
    await see(page, 'v5 is on trial as a canary. v4 is still serving.');
    expect(await filesOf(agent, 5)).toEqual({ ...files('3', '"again"'), 'theirs.txt': 'kept' });

    await pawl.must('canaryWithdraw', { agent: agent.name, reason: 'It loops' });
    await see(page, 'v5 was withdrawn. v4 is serving.');
    await page.getByRole('tab', { name: 'Overview' }).click();
    await see(pane(page, 'Canary: v5 was on 10% of runs'), 'It loops');
  });

  it('is raised by a base that was undone, and deploys no overlap that is still marked', async () => {
    const agent = await pawl.deployed(files('1', '1'));
    succeeded(await agent.deploy(files('"bad"', '"bad"')));
    const page = await open(agent);
    await type(page, program('"worse"', '"bad"'));
    succeeded(await agent.rollBack(1));
    await press(page, 'Deploy');
    await see(page, 'v2 has been undone since.');
    await press(page, 'Merge');
    await see(page.locator('.faulty-line'), '<<<<<<< Yours');
    await see(code(page), 'd = 1');
    await press(page, 'Deploy');
    await type(page, program('"good"', '1'));
    await press(page, 'Deploy');
    await see(page, 'v3 is live.');
    expect(await filesOf(agent, 3)).toEqual(files('"good"', '1'));
  });

  it("does not let an older tab's files drop a colleague's edit", async () => {
    const agent = await pawl.deployed({ ...files('1', '1'), 'notes.txt': 'one' });
    const older = await open(agent);
    await see(code(older), 'a = 1');
    // A tab in the background reads nothing more.
    await older.route('**/graphql', (route) =>
      route.request().postData()?.includes('query Standing') ? undefined : route.fallback(),
    );
    succeeded(await agent.deploy({ ...files('1', '"theirs"'), 'notes.txt': 'one' }));
    const newer = await older.context().newPage();
    await newer.goto(older.url());
    await press(newer, 'notes.txt');
    await write(newer, 'notes.txt', 'two');
    await see(code(older), '"theirs"');
    await code(older).press('Control+Home');
    await older.keyboard.insertText('# mine\n');
    await see(newer, '2 files changed');
    await press(newer, 'Deploy');
    await see(newer, 'v3 is live.');
    expect(await filesOf(agent, 3)).toEqual({
      'agent.py': `# mine\n${program('1', '"theirs"')}`,
      'notes.txt': 'two',
    });
  });
});

it('says that it has opened on staged code, serves none of it unasked, and keeps it after a failure', async () => {
  const agent = await pawl.deployed(files('1', '1'));
  succeeded(await agent.deploy({ ...files('2', '1'), 'staged.txt': 'new' }, { activate: false }));
  const page = await open(agent);
  await see(page, 'It is staged, and gets no runs. v1 is serving.');
  await code(page).press('Control+S');
  await see(page, 'Nothing has changed since v2.');
  await type(page, FAILS_TO_BUILD);
  await page.keyboard.press('Control+S');
  await see(page, 'v3 failed.');
  await page.reload();
  await see(page, 'v3 failed.');
  await see(page, 'staged.txt');
  await type(page, program('3', '1'));
  await press(page, 'Build without serving');
  await see(page, 'v4 is built, and not live.');
  expect(await agent.statuses()).toEqual({ 1: 'ACTIVE', 2: 'READY', 3: 'FAILED', 4: 'READY' });

  await page.reload();
  await press(page, 'Start from v1');
  await choose(page, 'Deploy to all runs');
  await see(page, 'v5 is live.');
  expect(await filesOf(agent, 5)).toEqual(files('1', '1'));

  await page.getByRole('link', { name: 'See v5' }).click();
  await see(page, 'which was serving when this was saved');
  await see(page, 'No differences');
  await page.goto(page.url().replace(/5$/, '1'));
  await see(page.getByLabel('agent.py after'), 'a = 1');
});

describe('a deploy has one effect', () => {
  it('when it is doubled, its answer is lost, or it never arrives', async () => {
    const agent = await pawl.deployed(files('1', '1'));
    const page = await open(agent);
    await type(page, program('2', '1'));
    const hear = await loseAnswers(page, 'agentDeploy');
    await page.getByRole('button', { name: 'Deploy', exact: true }).dblclick();
    await see(page, 'v2 is live.');
    hear();

    await type(page, program('3', '1'));
    let lost: Promise<unknown> | undefined;
    let arrive!: () => void;
    const late = new Promise<void>((resolve) => (arrive = resolve));
    await page.route('**/graphql', async (route) => {
      const body = route.request().postDataJSON();
      if (lost || !body.query.includes('agentDeploy(')) return route.fallback();
      lost = late.then(() => pawl.query(body.query, body.variables));
      await route.abort();
    });
    await press(page, 'Deploy');
    await see(page, 'it is unknown whether this was saved');
    await page.reload();
    await press(page, 'Send it again');
    await see(page, 'v3 is live.');
    arrive();
    expect(await lost).toMatchObject({ version: { number: 3 }, userErrors: [] });
    expect(await agent.statuses()).toEqual({ 1: 'SUPERSEDED', 2: 'SUPERSEDED', 3: 'ACTIVE' });
  });

  it('when its author types on and leaves while it waits for a slot', async () => {
    const [agent, other] = [await pawl.deployed(files('1', '1')), await pawl.createAgent()];
    const held = builder.hold(1);
    await other.deploy(files('1', '1'), { wait: false });
    await held.begun;
    const page = await open(agent);
    await type(page, program('2', '1'));
    await press(page, 'Deploy');
    await see(page, 'Waiting for a free build slot');
    await type(page, program('3', '1'));
    await page.getByRole('tab', { name: 'Versions' }).click();
    held.release();
    await see(page, 'v2 serving');
    await page.getByRole('tab', { name: 'Code' }).click();
    await see(page, 'v2 is live.');
    await choose(page, 'Without a rehearsal');
    await see(page, 'v3 is live.');
    await page.getByLabel('Rehearsal: skipped').waitFor();
    expect(await filesOf(agent, 3)).toEqual(files('3', '1'));
  });
});

it('withdraws only the canary that it names, and says what a rollback ends', async () => {
  const agent = await pawl.deployed(files('1', '1'));
  for (const options of [{}, CANARY]) succeeded(await agent.deploy(files('2', '1'), options));
  const page = await open(agent, 'versions');
  const dialog = page.getByRole('dialog');
  const rollBack = () => press(page.getByRole('row', { name: /^v1/ }), 'Roll back');
  await press(pane(page, 'Canary: v3 on 10% of runs'), 'Withdraw');
  succeeded(await agent.deploy(files('4', '1'), CANARY));
  await press(dialog, 'Withdraw');
  await see(dialog, 'Nothing was withdrawn.');
  await confirm(page, 'Cancel');

  await see(page, 'v4 canary 10%');
  await rollBack();
  succeeded(await agent.deploy(files('5', '1'), { activate: false }));
  await press(dialog, 'Roll back');
  await see(dialog, 'has saved v5 since');
  await confirm(page, 'Cancel');
  await see(page, 'v5 ready');
  await rollBack();
  await see(dialog, 'This ends the canary of v4, and supersedes v5 (staged)');
  await confirm(page, 'Roll back');
  await see(page, 'v1 serving');
});

it("promotes another environment's version, as the mode says", async () => {
  const agent = await pawl.deployed(files('1', '1'));
  await pawl.must('environmentCreate', { name: 'staging' });
  const staging = await pawl.withScopes(['READ', 'DEPLOY'], 'staging');
  await staging.deployed(files('"tried"', '1'), agent.name);
  const page = await open(agent, 'versions');
  await press(page, 'Promote from another environment');
  await page.getByRole('dialog').getByLabel('Version').selectOption('v1, serving');
  await page.getByLabel('Once it is here').selectOption('Build without serving');
  await confirm(page, 'Promote');
  await see(page, 'From staging v1');
  await see(page, 'v2 ready');
  expect(await filesOf(agent, 2)).toEqual(files('"tried"', '1'));
});

it("keeps each file's undo, offers a draft to the key that replaces a revoked one, and names an entrypoint", async () => {
  const agent = await pawl.deployed({ ...files('1', '1'), 'main.py': 'print(1)\n' });
  const { key, apiKey } = await pawl.must(
    'apiKeyCreate',
    { name: 'old', environment: 'default', scopes: ['READ', 'DEPLOY'] },
    'key apiKey { id }',
  );
  const page = await browser.open(new Client(pawl.url, key), `agents/${agent.name}/code`);
  await type(page, 'regretted');
  await press(page, 'main.py');
  await write(page, 'main.py', 'print(2)\n');
  await press(page, 'Make main.py the entrypoint');
  await press(page, 'agent.py Changed');
  await code(page).press('Control+Z');
  await see(page, '1 file changed');

  await pawl.must('apiKeyRevoke', { id: apiKey.id });
  await page.getByLabel('API key').fill(pawl.key!);
  await page.keyboard.press('Enter');
  await press(page, 'Open that draft');
  await press(page, 'Deploy');
  await see(page, 'v2 is live.');
  expect(await filesOf(agent, 2)).toEqual({ ...files('1', '1'), 'main.py': 'print(2)\n' });
  expect(await agent.read('activeVersion { entrypoint }')).toEqual({
    activeVersion: { entrypoint: 'main.py' },
  });
});

it('with the flag off merges two saves, and calls no agent serving that takes no runs', async () => {
  const [agent, archived] = [await pawl.deployed(files('1', '1')), await pawl.deployed(files('1', '1'))];
  const stranded = await pawl.deployed({ ...files('1', '1'), 'helper.py': '' });
  await pawl.must('agentArchive', { agent: archived.name });
  succeeded(await pawl.setFlag(false, true));
  onTestFinished(async () => void succeeded(await pawl.setFlag(true)));
  const page = await open(agent);
  await type(page, program('2', '1'));
  succeeded(await agent.save(program('1', '"theirs"')));
  await press(page, 'Save');
  await see(page, 'Nothing was saved.');
  await press(page, 'Merge');
  await loseAnswers(page, 'agentSave');
  await press(page, 'Save');
  await see(page, 'The next run uses this code.');
  expect(await agent.read('code')).toEqual({ code: program('2', '"theirs"') });

  for (const [{ name }, why] of [
    [stranded, 'Needs versioning on'],
    [archived, 'Archived'],
  ] as const) {
    await page.goto(`${pawl.url}/dashboard/default/agents/${name}/versions`);
    await see(page.getByRole('row', { name: /^v1/ }), why);
    expect(await page.getByRole('main').innerText()).not.toMatch(/serving/i);
  }
});
