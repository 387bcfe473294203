import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { confirm, pane, press, see, useBrowser } from '../support/browser.js';
import { ROOT } from '../support/cli.js';
import { succeeded } from '../support/client.js';
import { usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';

vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 });
const pawl = usePawl({ flag: 'stored' });
const browser = useBrowser();

beforeAll(async () => void succeeded(await pawl.setFlag(true)));

it('shows what is cut off, where calls go and whom an agent may start, and knows its digests', async () => {
  const auth = { type: 'basic', username: 'pawl', password: 'env:BANK' };
  const bank = { type: 'http', http: { baseUrl: 'https://bank.test', alias: 'https://api.bank.test', auth } };
  const tools = { bank, shop: { type: 'mock', operations: { look: { safety: { sideEffects: false } } } } };
  const agents = { lead: { model: 'mock/m', tools: ['shop', 'bank'], agents: ['aide'] }, aide: {} };
  const { digest } = await applyProject(pawl, projectOf({ tools, agents }));
  for (const target of ['shop', 'tool.bank.get.accounts.*', 'mock/m'])
    await pawl.must('toolRevoke', { target });

  const page = await browser.open(pawl, `authority?snapshot=${digest.slice(0, 12)}`);
  await see(page, `${digest.slice(0, 12)}, current`);
  const lead = page.getByRole('row', { name: /^lead/ });
  for (const line of [
    /mock\/m\s*model\s*Cut off/,
    /tool\.shop\.look\s*Cut off/,
    /tool\.bank\.get\.\*\s*cut off: tool\.bank\.get\.accounts\.\*\s*Partly cut off\s*tool\.bank\.\*\s*Needs approval/,
    /aide\s*an agent that it may start/,
  ])
    await see(lead, line);
  expect(await pane(page, 'Tools and models').getByRole('row', { name: /^bank/ }).innerText()).toMatch(
    /https:\/\/bank\.test\s+Also those for https:\/\/api\.bank\.test\s+A password/,
  );

  await press(pane(page, 'Cut off from every run').getByRole('row', { name: /^shop/ }), 'Restore');
  await see(page.getByRole('dialog'), 'Runs that have already started, and their children, stay cut off');
  await confirm(page, 'Restore');
  await see(lead, /tool\.shop\.look\s*Allowed/);

  await page.goto(`${pawl.url}/dashboard/default/authority?snapshot=${'0'.repeat(64)}`);
  await see(page, 'default has no snapshot 000000000000');
  expect(await page.getByText('superseded').count()).toBe(0);
});

it("edits the support example's refund, and lists what was sent", async () => {
  const read = (path: string) => readFileSync(join(ROOT, 'examples/support-agent', path), 'utf8');
  await applyProject(pawl, { 'project.yaml': read('project/project.yaml') });
  const { id } = await (await pawl.deployed({ 'agent.py': read('agent/agent.py') }, 'support')).run();
  const page = await browser.open(pawl, 'approvals');
  await press(page, 'Edit');
  await page.getByRole('dialog').getByLabel('Arguments').fill('{"order": "A-1001", "amount": 20}');
  await confirm(page, 'Approve with edits');
  expect((await pawl.waitForRun(id)).output).toMatchObject({ refunded: true });
  await page.getByRole('tab', { name: 'All' }).click();
  await see(page.getByRole('table'), /amount: 20\s*The agent had asked for order: A-1001 · amount: 40/);
});

it("dates the flag's trial build, and with the flag off follows the agents and says what helps", async () => {
  const agent = await pawl.deployed({ 'agent.py': 'import helper', 'helper.py': '' }, 'several');
  const page = await browser.open(pawl, 'flag');
  await page.getByText('A trial build passed').locator('time').waitFor();
  await press(page, 'Turn off');
  await press(page, 'Turn it off');
  await page.getByLabel('Force it').check();
  await confirm(page, 'Turn it off');
  await see(
    page,
    'default/several. Their runs are refused. Turn it on, or save each of them as a single file.',
  );
  succeeded(await agent.save('print(1)'));
  await see(page, 'Every agent can run from its single file.');
});
