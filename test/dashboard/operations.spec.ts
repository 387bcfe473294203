import { PackagesService } from '../../src/packages/index.js';
import { confirm, pane, press, see, useBrowser, write } from '../support/browser.js';
import { succeeded } from '../support/client.js';
import { runGranted } from '../support/gateway.js';
import { usePackageIndex } from '../support/package-index.js';
import { saying, startPawl, usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { rawClient } from '../support/raw-requests.js';
import { until } from '../support/until.js';

vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 });
const index = usePackageIndex();
const pawl = usePawl(() => ({ variables: index.variables() }));
const browser = useBrowser();

it('allows a wheel, picks and imports it in the editor, and marks the version once it is revoked', async () => {
  index.wheel('tiny', '1.2.0');
  const agent = await pawl.deployed(saying('one'));
  const page = await browser.open(pawl, 'packages');
  await press(page, 'Allow packages');
  await page.getByRole('dialog').getByRole('textbox').fill('tiny');
  await confirm(page, 'Allow');

  await page.goto(`${pawl.url}/dashboard/default/agents/${agent.name}/code`);
  await press(page, 'Add a package');
  await confirm(page, 'tiny 1.2.0');
  await press(page, 'agent.py');
  await write(page, 'agent.py', 'import pawl, tiny\npawl.output(tiny.VERSION)\n');
  await press(page, 'Deploy');
  await see(page, 'v2 is live.');
  await see(page.getByLabel('Build log'), 'tiny');
  expect(await agent.run()).toMatchObject({ output: '1.2.0' });

  await page.getByRole('link', { name: 'Packages' }).click();
  await press(page, 'Revoke');
  await confirm(page, 'Revoke');
  await page.goBack();
  await page.getByRole('tab', { name: 'Versions' }).click();
  await see(page.getByRole('row', { name: /^v2/ }), '1 revoked package');

  await page.getByRole('tab', { name: 'Code' }).click();
  await write(page, 'agent.py', 'import tiny\n');
  await press(page, 'Deploy');
  await page.getByRole('button', { name: 'Try the newest allowed packages' }).waitFor();
});

it('allows nothing once its dialog is cancelled', async () => {
  index.wheel('unwanted', '1.0.0');
  const allow = vi.spyOn(pawl.get(PackagesService), 'allow');
  onTestFinished(() => allow.mockRestore());
  const release = index.hold();
  const page = await browser.open(pawl, 'packages');
  await press(page, 'Allow packages');
  await page.getByRole('dialog').getByRole('textbox').fill('unwanted');
  await press(page.getByRole('dialog'), 'Allow');
  await until(async () => allow.mock.calls.length > 0);
  await confirm(page, 'Cancel');
  await until(async () => allow.mock.calls[0]![3]!.aborted);
  release();
  await expect(allow.mock.results[0]!.value).rejects.toThrow('aborted');
  expect(await pawl.query('{ packages(search: "unwanted") { nodes { name } } }')).toEqual({ nodes: [] });
});

it('starts a canary, shows its progress, promotes it, and counts the runs that drain', async () => {
  const agent = await pawl.deployed({ 'agent.py': 'import time\ntime.sleep(200)\n' });
  const { id } = (await agent.dispatch()).run;
  succeeded(await agent.deploy(saying('two'), { activate: false }));
  const page = await browser.open(pawl, `agents/${agent.name}/versions`);
  await press(page, 'Canary');
  await confirm(page, 'Start');
  await see(pane(page, 'Canary: v2 on 10% of runs'), '0 of 20');
  await press(page, 'Promote now');
  await confirm(page, 'Promote');
  await see(page.getByRole('row', { name: /^v1/ }), '1 run draining');
  await pawl.must('runCancel', { id });
});

it('filters runs, and charts what ended', async () => {
  const agent = await pawl.deployed({ 'agent.py': 'import pawl\nassert pawl.params["ok"]\n' });
  for (const ok of [true, true, true, false]) await agent.run({ ok });
  const page = await browser.open(pawl, `runs?agent=${agent.name}`);
  await see(pane(page, 'Failure rate').getByRole('paragraph'), '25%');
  await see(pane(page, 'Recent runs').getByRole('table'), 'Succeeded');
  await page.getByPlaceholder('Any status').click();
  await page.getByRole('option', { name: 'Failed' }).click();
  await page
    .getByRole('row', { name: /Succeeded/ })
    .first()
    .waitFor({ state: 'detached' });
  expect(await pane(page, 'Recent runs').getByRole('link').count()).toBe(1);

  succeeded(await agent.deploy(saying('two')));
  await agent.run();
  await page.goto(`${pawl.url}/dashboard/default/agents/${agent.name}/versions/2`);
  await page.getByRole('link', { name: '1', exact: true }).click();
  await see(pane(page, 'Recent runs'), 'Succeeded');
  expect(await pane(page, 'Recent runs').getByRole('link').count()).toBe(1);
  await page.getByLabel('Version', { exact: true }).fill('1');
  await see(pane(page, 'Recent runs'), 'Failed');
  expect(await pane(page, 'Recent runs').getByRole('link').count()).toBe(4);
});

it("starts a workflow from a form of its input schema, or from JSON, and shows the server's refusal", async () => {
  const properties = {
    ticket: { type: 'string', title: 'Ticket', minLength: 3 },
    hours: { type: 'integer', default: 4 },
    level: { enum: [1, 2] },
    tags: { type: 'array' },
  };
  const input = { schema: { type: 'object', required: ['ticket'], properties } };
  const tools = { pager: { type: 'mock', safety: { sideEffects: false } } };
  const workflows = { triage: { input, steps: [{ id: 'page', uses: 'tool.pager.send' }] } };
  await applyProject(pawl, projectOf({ tools, workflows }));
  const page = await browser.open(pawl, 'workflows');
  const dialog = page.getByRole('dialog');
  const started = async () => {
    await confirm(page, 'Start the run');
    return JSON.parse(await pane(page, 'Params').getByRole('textbox').innerText());
  };
  await press(page, 'Run');
  await press(page, 'Start the run');
  await see(dialog, 'Ticket is required.');
  await dialog.getByLabel('Ticket').fill('no');
  await dialog.getByLabel('level').selectOption({ label: '2' });
  await dialog.getByLabel('tags').fill('\ufeff["a",\r\n"b"]');
  await press(page, 'Start the run');
  await see(dialog.getByRole('alert'), 'ticket');
  await dialog.getByLabel('Ticket').fill('Charged twice');
  expect(await started()).toEqual({ ticket: 'Charged twice', hours: 4, level: 2, tags: ['a', 'b'] });

  await page.goBack();
  await press(page, 'Run');
  await dialog.getByLabel('Write them as JSON').check();
  expect(JSON.parse(await dialog.getByLabel('Params').inputValue())).toEqual({ hours: 4 });
  await dialog.getByLabel('Params').fill('{"ticket": "Other", "more": null}');
  expect(await started()).toEqual({ ticket: 'Other', more: null });
});

it('shows who may call what and the risks of an apply, and cuts a tool off', async () => {
  const operations = { look: { safety: { sideEffects: false } }, refund: {} };
  await applyProject(
    pawl,
    projectOf({
      agents: { clerk: { tools: ['tool.shop.look'] } },
      tools: { shop: { type: 'mock', operations } },
    }),
  );
  await applyProject(
    pawl,
    projectOf({ agents: { clerk: { tools: ['shop'] } }, tools: { shop: { type: 'mock', operations } } }),
  );
  const page = await browser.open(pawl, 'authority');
  await see(
    page.getByRole('row', { name: /^clerk/ }),
    /tool\.shop\.look\s*Allowed\s*tool\.shop\.refund\s*Needs approval/,
  );
  await page.getByRole('button', { name: 'Applied' }).first().click();
  await see(page.getByRole('dialog'), 'High');
  await confirm(page, 'Close');
  await press(page, 'Cut a tool off');
  await page.getByLabel('Tool, call or model').fill('shop');
  await confirm(page, 'Cut it off');
  await see(pane(page, 'Cut off from every run'), 'shop');
});

it('says when the server is gone, and follows a log again once it is back', async () => {
  const server = await pawl.sibling({ worker: false });
  const agent = await pawl.deployed({
    'agent.py': 'import time\nprint("started", flush=True)\ntime.sleep(200)\n',
  });
  const { id } = (await agent.dispatch()).run;
  const page = await browser.open(server, `runs/${id}`);
  await see(pane(page, 'Log'), 'started');
  await server.stop();
  await see(page, 'The server cannot be reached');
  await pawl.sql(`insert into pawl.run_logs (run_id, position, chunk) values ($1, 1000, 'meanwhile')`, [id]);
  await server.start({ port: Number(new URL(server.url).port) });
  await see(pane(page, 'Log'), 'meanwhile');
  expect(await pane(page, 'Log').locator('.cm-line').allTextContents()).toEqual(['started', 'meanwhile']);
  await pawl.must('runCancel', { id });
});

it('shows approvals one by one when a page of them is too large for a response', async () => {
  const server = await startPawl({ variables: { PAWL_MAX_RESPONSE_MIB: '1' } });
  const gated = { type: 'mock', safety: { requiresApproval: true } };
  await applyProject(server, projectOf({ tools: { gated }, agents: { big: { tools: ['gated'] } } }));
  const code = 'import pawl\npawl.call("tool.gated." + pawl.params["op"], {"text": "x" * 600_000})';
  const agent = await server.deployed({ 'agent.py': code }, 'big');
  for (const op of ['older', 'newer']) await agent.run({ op });
  await see(await browser.open(server, 'approvals'), 'tool.gated.newer');
});

it('deletes an archived agent, and goes back to the list', async () => {
  const agent = await pawl.createAgent();
  await pawl.must('agentArchive', { agent: agent.name });
  const page = await browser.open(pawl, `agents/${agent.name}`);
  await press(page, 'Delete');
  await confirm(page, 'Delete');
  await page.waitForURL('**/agents');
  expect(await agent.read('id')).toBeNull();
});

it("shows a request's line, the headers that it passes on, and what would allow a denied one", async () => {
  const http = { baseUrl: 'https://bank.test', passHeaders: ['X-Account'] };
  const bank = { type: 'http', http, operations: { pay: { method: 'POST', path: '/pay' } } };
  const files = rawClient(`B = pawl.tool_url("bank")
send("DELETE", B + "/pay")
send("POST", B + "/pay?to=x", None, {"X-Account": "acme"})`);
  const run = await runGranted(pawl, files, { tools: { bank } });
  const page = await browser.open(pawl, `runs/${run.id}`);
  await page.getByText('Journal', { exact: true }).click();
  await page.getByText('POST /pay?to=x').waitFor();
  const textAfter = async (button: string) => {
    await press(page, button);
    const text = await page.getByRole('dialog').innerText();
    await page.keyboard.press('Escape');
    await page.getByRole('dialog').waitFor({ state: 'hidden' });
    return text;
  };
  expect(await textAfter('Approve')).toContain('\nx-account: acme\n');
  expect(await textAfter('Denied')).toContain('\n      method: DELETE\n');
});
