import { confirm, pane, press, see, useBrowser, write } from '../support/browser.js';
import { cliOf } from '../support/cli.js';
import { succeeded } from '../support/client.js';
import { saying, startPawl, usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { until } from '../support/until.js';

vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 });
const pawl = usePawl();
const browser = useBrowser();

const REFUNDER = `import pawl
PARAMS = [
    {"name": "order", "type": "integer", "label": "Order", "required": True},
    {"name": "partial", "type": "boolean", "label": "Partial", "default": False},
    {"name": "amount", "type": "number", "label": "Amount", "show_if": {"field": "partial", "equals": True}},
]
print("Refunding", pawl.params["order"])
pawl.call("tool.shop.refund", pawl.params)
pawl.output("refunded")
`;

it('takes an agent from creation through a failed deploy, a run, an approval and a rollback to a flag flip', async () => {
  const server = await startPawl({ flag: 'stored' });
  succeeded(await server.setFlag(true));
  const grants = {
    agents: { refunder: { tools: ['shop'] } },
    tools: { shop: { type: 'mock', operations: { refund: {} } } },
  };
  await applyProject(server, projectOf(grants));
  const page = await browser.open(server);
  const tab = (name: string) => page.getByRole('tab', { name }).click();
  const serving = async () =>
    (await server.query('{ agent(name: "refunder") { activeVersion { number } } }')).activeVersion?.number;

  await see(page, 'No agents yet');
  await press(page, 'New agent');
  await page.getByRole('dialog').getByLabel('Name').fill('refunder');
  await confirm(page, 'Create');
  await press(page, 'Deploy');
  await see(page, 'v1 is live.');

  await write(page, 'agent.py', 'import pawl\n\nimport nowhere\nprint(1)\n');
  await press(page, 'Deploy');
  await see(page, 'v2 failed. v1 is still serving.');
  expect(await page.locator('.faulty-line').allTextContents()).toEqual(['import nowhere']);
  expect(await page.locator('.faulty-line + .line-fault').textContent()).toContain('nowhere');
  await page.getByLabel('Build: failed').waitFor();
  expect(await serving()).toBe(1);

  await write(page, 'agent.py', REFUNDER);
  await page.keyboard.press('Control+S');
  await see(page, 'v3 is live.');
  expect(await page.locator('.line-fault').count()).toBe(0);
  await see(page, 'v3 serving');

  await press(page, 'Run');
  await press(page, 'Start the run');
  await see(page, 'Order is required.');
  await page.getByLabel('Order').fill('1042');
  expect(await page.getByLabel('Amount').count()).toBe(0);
  await page.getByLabel('Partial').check();
  await page.getByLabel('Amount').fill('12.50');
  await confirm(page, 'Start the run');
  await see(pane(page, 'Waiting for'), 'A decision on a call');
  await see(pane(page, 'Log'), 'Refunding 1042');
  await applyProject(server, projectOf({ ...grants, agents: {} }));

  await page.getByRole('link', { name: 'Approvals 1 waiting' }).click();
  await page.getByRole('heading', { name: 'Approvals' }).waitFor();
  const shown = await page.getByLabel('Arguments').innerText();
  expect(JSON.parse(shown)).toEqual({ order: 1042, partial: true, amount: 12.5 });
  await press(page, 'Approve');
  await confirm(page, 'Approve');
  await see(page, 'Nothing is waiting');
  await page.goBack();
  await see(pane(page, 'Output'), '"refunded"');
  await see(page, 'Superseded');
  await see(pane(page, 'Timeline'), 'Approved by');
  await page.getByText('Journal', { exact: true }).click();
  await see(pane(page, 'Journal'), 'Answered');
  expect(await pane(page, 'Journal').getByRole('button').allTextContents()).toEqual([
    'Asked',
    'Approved',
    'Called',
    'Answered',
  ]);

  await page.getByRole('link', { name: 'v3' }).click();
  await see(page, 'which was serving when this was saved');
  expect(await page.getByLabel('The version to compare with').inputValue()).toBe('v1');
  await see(page.getByLabel('agent.py after'), 'Refunding');
  await page.getByRole('link', { name: 'All versions' }).click();
  await press(page.getByRole('row', { name: /^v1/ }), 'Roll back');
  await confirm(page, 'Roll back');
  await see(page, 'v1 serving');
  expect(await serving()).toBe(1);

  await page.getByRole('link', { name: 'Versioning' }).click();
  await see(page, 'A trial build passed');
  await press(page, 'Turn off');
  await confirm(page, 'Turn it off');
  await page.getByRole('button', { name: 'Turn on' }).waitFor();
  await page.goBack();
  await tab('Code');
  await see(page, 'AGENT_VERSIONED_DISPATCH_ENABLED is off');
  expect(await page.getByRole('navigation', { name: 'Files' }).count()).toBe(0);
  await write(page, 'agent.py', 'print("alone")\n');
  await press(page, 'Save');
  await see(page, 'The next run uses this code.');
  expect(await server.query('{ agent(name: "refunder") { code activeVersion { id } } }')).toEqual({
    code: 'print("alone")\n',
    activeVersion: null,
  });
});

it('signs in once by the link that `pawl dashboard` prints, keeps the cookie from scripts, and signs out', async () => {
  const link = (await cliOf(pawl).run(['dashboard'])).stdout.trim();
  const page = await browser.visit(link);
  await page.waitForURL('**/dashboard/default/agents');
  expect(await page.context().cookies()).toMatchObject([{ httpOnly: true, sameSite: 'Strict' }]);
  expect(await page.evaluate('document.cookie + JSON.stringify(localStorage)')).not.toMatch(
    /pawl_session|admin-key/,
  );
  await press(page, 'Sign out');
  await see(page, 'Sign in to Pawl');
  expect(await page.context().cookies()).toEqual([]);
  await see(await browser.visit(link), 'This link was already used');
});

it('serves its page under a strict policy, with a new nonce each time', async () => {
  const [first, second] = await Promise.all([fetch(pawl.url), fetch(`${pawl.url}/dashboard/default/runs`)]);
  const policy = first.headers.get('content-security-policy')!;
  expect(policy).toMatch(/^default-src 'none'; script-src 'self'; .*frame-ancestors 'none'$/);
  expect(policy).not.toContain('unsafe');
  expect(policy).not.toBe(second.headers.get('content-security-policy'));
  expect((await fetch(`${pawl.url}/dashboard/_assets/gone.js`)).status).toBe(404);
});

it.each(['br', 'gzip', 'identity'])('serves its script to a browser that accepts %s', async (encoding) => {
  const [, path] = /src="([^"]+\.js)"/.exec(await (await fetch(pawl.url)).text())!;
  const response = await fetch(`${pawl.url}${path}`, { headers: { 'accept-encoding': encoding } });
  expect(response.headers.get('content-encoding') ?? 'identity').toBe(encoding);
  expect(response.headers.get('content-type')).toContain('javascript');
  expect(await response.text()).toContain('/graphql');
});

it('offers a key only what it may do, and signs it out when it is revoked', async () => {
  const agent = await pawl.deployed(saying('one'));
  const reader = await pawl.withScopes(['READ']);
  const page = await browser.open(reader, `agents/${agent.name}/code`);
  expect(await page.getByRole('button', { name: 'Deploy', exact: true }).isDisabled()).toBe(true);
  expect(await page.getByRole('link', { name: 'API keys' }).count()).toBe(0);
  await pawl.must('apiKeyRevoke', (await pawl.query('{ apiKeys { id } }'))[0]);
  await see(page, 'Sign in to Pawl');
});

it("shows users' text as text", async () => {
  const markup = '<b id=injected>bold</b>';
  const agent = await pawl.createAgent();
  const code = `PARAMS = [{"name": "a", "type": "string", "label": "${markup}"}]\nprint("${markup}")\nraise Exception("${markup}")\n`;
  succeeded(await agent.deploy({ 'agent.py': code }, { note: markup }));
  const page = await browser.open(pawl, `agents/${agent.name}/versions`);
  await see(page.getByRole('table'), markup);
  await press(page, 'Run');
  await page.getByLabel(markup).fill(markup);
  await confirm(page, 'Start the run');
  for (const place of [pane(page, 'Params'), pane(page, 'Log'), page.getByRole('alert')])
    await see(place, markup);
  expect(await page.locator('#injected').count()).toBe(0);
});

it('follows a log live, cancels the run and runs it again', async () => {
  const agent = await pawl.deployed({
    'agent.py': 'import time\nfor i in range(2000):\n    print("tick", i, flush=True)\n    time.sleep(0.1)\n',
  });
  const { id } = (await agent.dispatch()).run;
  const page = await browser.open(pawl, `runs/${id}`);
  await see(pane(page, 'Log'), 'tick');
  const written = (await pawl.run(id)).logText.split('\n').length;
  await see(pane(page, 'Log'), `tick ${written + 5}`);
  await press(page, 'Cancel the run');
  await confirm(page, 'End the run');
  await see(page.getByRole('status'), 'Cancelled');
  await page.reload();
  await see(page, 'It has called no tool');
  await press(page, 'Run again');
  await page.waitForURL((url) => !url.href.includes(id));
  const { runs } = await agent.read('runs { nodes { id status } }');
  expect(runs.nodes).toMatchObject([{ id: page.url().split('/').at(-1) }, { id, status: 'CANCELLED' }]);
  await pawl.must('runCancel', { id: runs.nodes[0].id });
});

describe('draws only what is in view', () => {
  it('of a log of 100,000 lines', async () => {
    const agent = await pawl.deployed({
      'agent.py': 'print("\\n".join(f"line {i + 1}." for i in range(100_000)))',
    });
    const page = await browser.open(pawl, `runs/${(await agent.run({}, 'id')).id}`);
    const log = pane(page, 'Log');
    await see(log, 'line 100000.');
    expect(await log.locator('.cm-line').count()).toBeLessThan(500);
    await log.getByRole('textbox').press('Control+Home');
    await see(log, 'line 1.');
  });

  it('of 1,000 versions', async () => {
    const agent = await pawl.deployed(saying('one'));
    await pawl.sql(
      `insert into pawl.agent_versions
       select copy.* from pawl.agent_versions as first, generate_series(2, 1000) as number,
         json_populate_record(first, json_build_object('id', gen_random_uuid(), 'version_no', number)) as copy
       where first.agent_id = $1`,
      [(await agent.read('id')).id],
    );
    const page = await browser.open(pawl, `agents/${agent.name}/versions`);
    await see(page.getByRole('table'), 'v1000');
    await until(() => page.evaluate(`scrollTo(0, 1e9), !!document.querySelector('[aria-rowindex="1001"]')`));
    await see(page.getByRole('row', { name: /^v1 / }), 'Serving');
    expect(await page.getByRole('row').count()).toBeLessThan(100);
  });
});
