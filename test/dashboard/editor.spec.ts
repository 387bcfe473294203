import type { Page } from 'playwright-core';
import { confirm, press, see, useBrowser, write } from '../support/browser.js';
import { succeeded, type AgentClient } from '../support/client.js';
import { saying, usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';

vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 });
const pawl = usePawl();
const browser = useBrowser();

const edit = (agent: AgentClient) => browser.open(pawl, `agents/${agent.name}/code`);
const served = async (agent: AgentClient) =>
  (await agent.read('activeVersion { note files { path content } }')).activeVersion;
const code = (page: Page) => page.getByRole('textbox', { name: 'agent.py' });
const drafts = (page: Page) => page.evaluate(`Object.keys(localStorage).filter((key) => /draft/.test(key))`);

it('keeps edits, new and deleted files and the note through a reload, a sign-out and a failed deploy', async () => {
  const agent = await pawl.deployed({ 'agent.py': 'print(1)\n', 'old.txt': 'old' });
  const page = await edit(agent);
  await write(page, 'agent.py', 'import helper\n');
  await page.getByLabel('Note').fill('Use a helper');
  await press(page, 'old.txt');
  await press(page, 'Delete old.txt');
  await confirm(page, 'Delete');
  await press(page, 'Deploy');
  await see(page, 'v2 failed.');
  await page.reload();

  await press(page, 'New file');
  await page.getByLabel('Path').fill('helper.py');
  await confirm(page, 'Create');
  await write(page, 'helper.py', 'print(2)\n');
  await press(page, 'Sign out');
  await page.getByLabel('API key').fill(pawl.key!);
  await press(page, 'Sign in');
  await see(page, '3 files changed');
  await press(page, 'Deploy');
  await see(page, 'v3 is live.');
  expect(await served(agent)).toEqual({
    note: 'Use a helper',
    files: [
      { path: 'agent.py', content: 'import helper\n' },
      { path: 'helper.py', content: 'print(2)\n' },
    ],
  });
  expect(await drafts(page)).toEqual([]);
});

it("keeps an edit's line ends and other files' bytes through a merge", async () => {
  const logo = { 'logo.bin': Buffer.from([0xff, 0, 0xfe]) };
  const agent = await pawl.deployed({ 'agent.py': 'a = 1\r\nb = 2\r\n', ...logo });
  const page = await edit(agent);
  await write(page, 'agent.py', 'a = 1\nb = 3\n');
  succeeded(
    await agent.deploy({ 'agent.py': '# theirs\r\na = 1\r\nb = 2\r\n', ...logo, 'theirs.txt': 'kept' }),
  );
  await page.reload();
  await press(page, 'Merge');
  await press(page, 'Deploy');
  await see(page, 'v3 is live.');
  expect((await served(agent)).files).toEqual([
    { path: 'agent.py', content: '# theirs\r\na = 1\r\nb = 3\r\n' },
    { path: 'logo.bin', content: '/wD+' },
    { path: 'theirs.txt', content: 'kept' },
  ]);
});

it("shares a draft between tabs, and each goes on from the other's deploy", async () => {
  const agent = await pawl.deployed({ 'agent.py': 'print(1)\n', 'notes.txt': 'one' });
  const first = await edit(agent);
  const second = await first.context().newPage();
  await second.goto(first.url());
  await write(first, 'agent.py', 'print(2)\n');
  await see(code(second), 'print(2)');
  await press(first, 'Deploy');
  await see(first, 'v2 is live.');
  await press(first, 'notes.txt');
  await write(first, 'notes.txt', 'two');
  await press(second, 'notes.txt Changed');
  await see(second.getByRole('textbox', { name: 'notes.txt' }), 'two');
  await see(second, 'v2 is live.');
  await press(second, 'Deploy');
  await see(second, 'v3 is live.');
  expect((await served(agent)).files.map(({ content }: any) => content)).toEqual(['print(2)\n', 'two']);
});

it('forgets a draft that is discarded, or that was deployed meanwhile', async () => {
  const agent = await pawl.deployed({ 'agent.py': 'print(1)\n' });
  const page = await edit(agent);
  await write(page, 'agent.py', 'print(2)\n');
  await press(page, 'Discard');
  await confirm(page, 'Discard');
  await see(code(page), 'print(1)');
  expect(await drafts(page)).toEqual([]);

  await write(page, 'agent.py', 'print(3)\n');
  succeeded(await agent.deploy({ 'agent.py': 'print(3)\n' }));
  await page.reload();
  await see(code(page), 'print(3)');
  await until(async () => ((await drafts(page)) as string[]).length === 0);
});

it('warns before leaving a draft that the browser has no room for, or a dialog that is filled in', async () => {
  const page = await edit(await pawl.deployed(saying('one')));
  const staysAfterWarning = async () => {
    const [warning] = await Promise.all([
      page.waitForEvent('dialog').then(async (dialog) => (await dialog.dismiss(), dialog.type())),
      page.close({ runBeforeUnload: true }),
    ]);
    expect(warning).toBe('beforeunload');
  };
  await press(page, 'New file');
  await page.getByLabel('Path').pressSequentially('half');
  await staysAfterWarning();
  await confirm(page, 'Cancel');

  await page.evaluate(`for (let size = 2 ** 23; size >= 1; size /= 2)
    try { localStorage.setItem(size, 'x'.repeat(size)) } catch {}`);
  await write(page, 'agent.py', 'print("unstored")\n');
  await see(page, 'Too large to survive a reload');
  await staysAfterWarning();
  await press(page, 'Deploy');
  await see(page, 'v2 is live.');
});

it('types over a selection of several lines, and wraps one in a bracket', async () => {
  const page = await edit(await pawl.deployed({ 'agent.py': 'a = 1\nb = 2' }));
  const lines = () => page.locator('.cm-line').allTextContents();
  await code(page).press('Control+A');
  await page.keyboard.type('(');
  expect(await lines()).toEqual(['(a = 1', 'b = 2)']);
  await page.keyboard.type('c');
  expect(await lines()).toEqual(['(c)']);
});

it('opens an entrypoint of another name, and keeps it', async () => {
  const agent = await pawl.createAgent();
  succeeded(await agent.deploy({ 'app/run.py': 'print(1)\n' }, { entrypoint: 'app/run.py' }));
  const page = await edit(agent);
  await write(page, 'app/run.py', 'import pawl\npawl.output(2)\n');
  await press(page, 'Deploy');
  await see(page, 'v2 is live.');
  expect(await agent.run()).toMatchObject({ output: 2 });
});

it('keeps an edit that crashes in its rehearsal, shows both sides, and serves it only when told to', async () => {
  const agent = await pawl.deployed(saying('recorded words'));
  await agent.run();
  const page = await edit(agent);
  await write(page, 'agent.py', 'raise KeyError("gone")\n');
  await press(page, 'Deploy');
  await page.getByLabel('Rehearsal: failed').waitFor();
  expect(await drafts(page)).toHaveLength(1);

  await page.getByRole('link', { name: 'See the rehearsal' }).click();
  const report = page.getByRole('region', { name: 'Rehearsal' });
  await report.getByText('"recorded words"').waitFor();
  await report.getByText("AGENT_ERROR KeyError: 'gone'").waitFor();
  await agent.run();
  await press(page, 'Rehearse');
  await confirm(page, 'Start');
  await see(page, 'Played 2 of 2 runs.');

  await press(page, 'Promote');
  await page.getByRole('dialog').getByRole('button', { name: 'Promote' }).click();
  await page.getByLabel('Serve it all the same').check();
  await confirm(page, 'Promote');
  expect(await agent.statuses()).toEqual({ 1: 'SUPERSEDED', 2: 'ACTIVE' });
});
