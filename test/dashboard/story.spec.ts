import type { Page } from 'playwright-core';
import { say } from '../frameworks/support/refund-desk.js';
import { confirm, loseAnswers, pane, press, see, useBrowser } from '../support/browser.js';
import { succeeded } from '../support/client.js';
import { LOOPBACK, python, resume, runGranted, shopAt, useRecordingServer } from '../support/gateway.js';
import { PRICING } from '../support/model-server.js';
import { saying, usePawl } from '../support/pawl.js';
import { definer, NOTE, runWorkflow, useOutsideWorld } from '../support/workflows.js';

vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 });
const pawl = usePawl(() => LOOPBACK);
const browser = useBrowser();
const world = useOutsideWorld();
const shop = useRecordingServer();
const model = useRecordingServer((request, response) =>
  say(
    request.json.messages.length > 2
      ? 'It is <b id=injected>refunded</b>.'
      : [{ name: 'order', input: { id: 7 } }],
    request,
    response,
  ),
);

const row = (page: Page, name: string | RegExp) => page.getByRole('treeitem', { name });
const names = (page: Page) => page.locator('.span-name').allTextContents();

const CLERK = python(`
messages = [{"role": "system", "content": "Be brief. " * 9000}, {"role": "user", "content": "Refund order 7"}]
url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
def look():
    messages.append(fetch(url, {"model": pawl.model, "messages": messages})["choices"][0]["message"])
    order = pawl.call("tool.shop.order", {"id": 7})
    messages.append({"role": "tool", "tool_call_id": messages[-1]["tool_calls"][0]["id"], "content": order["url"]})
    return messages
messages = pawl.step("look", look)
attempt("tool.vault.open")
pawl.call("tool.shop.refund", {"amount": 5})
urllib.request.urlopen(url, json.dumps({"model": pawl.model, "messages": messages, "stream": True}).encode()).read()
for letter in "abc": pawl.emit(letter)
`);

it('tells a run as it happens: its turns, calls, steps, waits and denials, by pointer and by keyboard', async () => {
  const run = await runGranted(pawl, CLERK, {
    providers: { openai: { type: 'openai', baseUrl: `${model.url}/v1`, pricing: { gpt: PRICING } } },
    tools: { shop: shopAt(shop.url), vault: { type: 'mock', operations: { open: {} } } },
    agent: { model: 'openai/gpt', tools: ['shop'] },
  });
  const page = await browser.open(pawl, `runs/${run.id}`);
  const details = pane(page, 'Details');
  await row(page, /Approval of shop.refund Waiting/).waitFor();
  await row(page, /gpt 10 → 5 · \$[\d.]+ Calls order/).waitFor();
  await see(details.getByRole('article', { name: 'User' }), 'Refund order 7');

  await resume(pawl, run);
  await row(page, /pawl.emit 3 values/).waitFor();
  expect(await names(page)).toEqual(
    [
      'look',
      'gpt',
      'shop.order',
      'vault.open',
      'Approval of shop.refund',
      'shop.refund',
      'gpt',
      'pawl.emit',
    ].map((name) => expect.stringContaining(name)),
  );
  await see(details.getByRole('article', { name: 'Assistant' }), '/orders/7');
  await see(page, '20 in, 10 out');

  const keys = async (...pressed: string[]) => {
    for (const key of pressed) await page.getByRole('tree').press(key);
  };
  await keys('End', 'ArrowUp');
  await see(details.getByRole('article', { name: 'Assistant' }), 'It is <b id=injected>refunded</b>.');
  await see(details.getByRole('article', { name: 'Tool results' }), '/orders/7');
  expect(await details.getByRole('article').count()).toBe(2);
  await details.getByText('2 earlier messages').click();
  await details.getByText('System prompt').click();
  await press(details, 'Show all 90K characters');
  expect((await details.getByRole('article', { name: 'System' }).innerText()).length).toBeGreaterThan(90_000);
  expect(await page.locator('#injected').count()).toBe(0);

  await page.waitForURL(/at=/);
  const ofTurn = page.url();
  await keys('Home', 'ArrowLeft', 'ArrowDown');
  expect(await names(page)).toHaveLength(6);
  await page.waitForURL(({ href }) => href !== ofTurn && /at=\w+-\d+$/.test(href));
  await see(details, 'NOT_GRANTED');
  await page.reload();
  await see(pane(page, 'What would allow it'), 'tool.vault.open');
  await page.getByText('1 problem').click();
  await expect.poll(() => names(page), { timeout: 20_000 }).toEqual(['vault.open']);

  await press(page, 'Run again');
  await see(page.getByRole('dialog'), 'side effects happen again');
});

it('lists every step of a workflow, with the work of its children and the steps that it never reached', async () => {
  const code = await pawl.deployed({ 'agent.py': 'import pawl\npawl.state.set("seen", 1)' });
  world.script = [{ text: 'Looks fine' }];
  const steps = [
    NOTE,
    { id: 'think', agent: 'judge' },
    { id: 'first', code },
    { id: 'second', code },
    { id: 'look', uses: 'tool.shop.order', with: { id: 'missing' } },
    { ...NOTE, id: 'never' },
  ];
  await definer(pawl, world)(
    steps,
    {},
    { agents: { judge: { instructions: 'Judge.', model: 'anthropic/small' } } },
  );
  const { id } = await runWorkflow(pawl, 'flow');
  const page = await browser.open(pawl, `runs/${id}`);
  await row(page, /pawl.state.set/)
    .nth(1)
    .waitFor();
  expect(await page.locator('[aria-level="1"] .span-name').allTextContents()).toEqual(
    steps.map(({ id }) => id),
  );
  await row(page, /look Failed/).waitFor();
  await row(page, /never Not reached/).waitFor();
  await see(pane(page, 'Details'), 'no such order');
  expect(await page.getByText('Attempts').count()).toBe(0);
  await row(page, /Looks fine/).click();
  await see(page.getByRole('article', { name: 'Assistant' }), 'Looks fine');

  await page.getByRole('link', { name: 'flow', exact: true }).click();
  await see(page, 'Runs of flow that ended');
  await see(pane(page, 'Volume').getByRole('paragraph'), /^1$/);
  await see(pane(page, 'Failure rate').getByRole('paragraph'), '100%');
});

it('pins a run, rehearses a version on it, runs that version, and runs it again once for a double click', async () => {
  const agent = await pawl.deployed(saying('one'));
  const { id } = await agent.run();
  const staged =
    'import pawl\nPARAMS = [{"name": "word", "type": "string", "label": "Word", "default": "two"}]\npawl.output(pawl.params["word"])';
  succeeded(await agent.deploy({ 'agent.py': staged }, { activate: false }));
  const versions = async () =>
    (await agent.read('runs { nodes { version { number } } }')).runs.nodes.map(
      (run: any) => run.version.number,
    );

  const page = await browser.open(pawl, `runs/${id}`);
  await page.getByRole('button', { name: 'Pin as a case' }).dblclick({ delay: 200 });
  await see(page, /^Pinned$/);
  await press(page, 'Rehearse');
  await page.getByRole('menuitem', { name: /v2/ }).click();
  await see(pane(page, 'Rehearsal on v2'), 'Different');
  expect((await agent.read('pinnedRuns { id }')).pinnedRuns).toEqual([{ id }]);

  await page.getByRole('button', { name: 'Run again' }).dblclick({ delay: 200 });
  await page.waitForURL((url) => !url.href.includes(id));
  await page.goto(`${pawl.url}/dashboard/default/agents/${agent.name}/versions/2`);
  await press(page, 'Run v2');
  await page.getByLabel('Word').fill('staged');
  const hear = await loseAnswers(page, 'runDispatch');
  await page.getByRole('button', { name: 'Start the run' }).dblclick();
  await page.getByRole('dialog').getByRole('alert').waitFor();
  await hear();
  await confirm(page, 'Start the run');
  await see(pane(page, 'Output'), 'staged');
  expect(await versions()).toEqual([2, 1, 1]);

  await page.goto(`${pawl.url}/dashboard/default/agents/${agent.name}?version=2`);
  await see(pane(page, 'Volume').getByRole('paragraph'), /^1$/);
  await page.getByLabel('Version', { exact: true }).fill('1');
  await see(pane(page, 'Volume').getByRole('paragraph'), /^2$/);
});

it('carries every value between the form and JSON, refuses 31 November, and brings a fault into view', async () => {
  const fields = [
    { name: 'day', type: 'date', label: 'Day', default: 'today' },
    { name: 'count', type: 'integer', label: 'Count' },
    ...Array.from({ length: 14 }, (_, n) => ({ name: `note${n}`, type: 'string', label: `Note ${n}` })),
  ];
  const agent = await pawl.deployed({ 'agent.py': `PARAMS = ${JSON.stringify(fields)}` });
  const page = await browser.open(pawl, `agents/${agent.name}`);
  const dialog = page.getByRole('dialog');
  const [json, flip] = [dialog.getByLabel('Params'), dialog.getByLabel('Write them as JSON')];
  await press(page, 'Run');
  await dialog.getByLabel('Day').fill('2026-11-31');
  await dialog.getByLabel('Count').fill('many');
  await press(page, 'Start the run');
  const fault = dialog.getByText('Day must be a real date');
  await expect.poll(async () => (await fault.boundingBox())?.y, { timeout: 20_000 }).toBeGreaterThan(60);

  await flip.click();
  expect(JSON.parse(await json.inputValue())).toEqual({ day: '2026-11-31', count: 'many' });
  await json.fill('{"day": "2026-11-30", "count": 3, "extra": 1}');
  await flip.click();
  await see(dialog, 'The form has no field "extra"');
  await json.fill('{"day": "2026-11-30", "count": 3}');
  await flip.click();
  await dialog.getByLabel('Note 0').fill('later');
  await flip.click();
  await confirm(page, 'Start the run');
  const { runs } = await agent.read('runs { nodes { params } }');
  expect(runs.nodes).toEqual([{ params: { day: '2026-11-30', count: 3, note0: 'later' } }]);
});

it("finds last night's failure, also on a phone, and Back keeps the place in the list", async () => {
  const agent = await pawl.deployed({ 'agent.py': 'raise TimeoutError("the carrier is down")' });
  const { id } = await agent.run({ order: 'A-1042' });
  await pawl.sql(
    `insert into pawl.agent_runs (id, environment, agent_id, params, status, created_by, created_at, finished_at)
     select (lpad(to_hex((extract(epoch from at) * 1000)::bigint), 12, '0') || '70008000' || lpad(to_hex(n), 12, '0'))::uuid,
       environment, agent_id, '{}', 'SUCCEEDED', 'history', at, at
     from pawl.agent_runs, generate_series(1, 150) n, lateral (select now() - n * interval '5 hours' as at) moment where id = $1`,
    [id],
  );
  const page = await browser.open(pawl, `runs?agent=${agent.name}`);
  const links = pane(page, 'Recent runs').getByRole('link');
  const hundredth = page.getByRole('link', { name: '00000064' });
  while (!(await hundredth.isVisible()))
    await page.mouse.wheel(0, 200).then(() => page.evaluate('new Promise(requestAnimationFrame)'));
  await hundredth.scrollIntoViewIfNeeded();
  const { y } = (await hundredth.boundingBox())!;
  await hundredth.click();
  await see(page, 'It has called no tool');
  await page.goBack();
  await expect
    .poll(async () => (await hundredth.boundingBox({ timeout: 5000 }))?.y, { timeout: 20_000 })
    .toBeCloseTo(y, -1);

  await press(page, 'Any time');
  await press(page, 'Last 12 hours');
  await expect.poll(() => links.count(), { timeout: 20_000 }).toBe(3);
  await page.setViewportSize({ width: 375, height: 860 });
  await page.getByLabel('Search ids, errors and params').fill('timeout a-1042');
  await expect.poll(() => links.allTextContents(), { timeout: 20_000 }).toEqual([id.slice(-8)]);
  for (const fact of ['Failed', 'the carrier is down', /just now|ago/])
    await see(page.getByRole('table'), fact);
});
