import type { Page } from 'playwright-core';
import { confirm, pane, press, see, useBrowser } from '../support/browser.js';
import { Client } from '../support/client.js';
import { startHttpsProxy } from '../support/https-proxy.js';
import { usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { until } from '../support/until.js';

vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 });
const pawl = usePawl();
const browser = useBrowser();

const menuOf = (page: Page) => page.getByRole('navigation').getByRole('link').allInnerTexts();

it('keeps one session behind an HTTPS proxy that takes turns between two servers, and outlasts one of them', async () => {
  const other = await pawl.sibling({ worker: false });
  const upstreams = [pawl.url, other.url];
  const proxy = await startHttpsProxy(upstreams);
  const agent = await pawl.deployed({
    'agent.py': 'import pawl\nprint("before", flush=True)\npawl.wait("go")\nprint("after")\n',
  });
  const page = await browser.open(new Client(proxy.url, pawl.key), `agents/${agent.name}`);
  expect(await page.context().cookies()).toMatchObject([
    { secure: true, httpOnly: true, sameSite: 'Strict' },
  ]);

  // The page that is left may still open a socket of its own, and the new one may be answered before it has loaded.
  const address = page.url();
  await page.goto('about:blank');
  let answered: string | undefined;
  page.on('websocket', (socket) =>
    socket.on('framereceived', ({ payload }) => {
      if (payload.includes('pendingApprovals')) answered = socket.url();
    }),
  );
  await page.goto(address);
  expect(await until(() => answered)).toMatch(/^wss:/);
  await press(page, 'Run');
  await confirm(page, 'Start the run');
  await see(pane(page, 'Log'), 'before');
  expect(proxy.served).toEqual(new Set(upstreams));

  upstreams.pop();
  await other.stop();
  await pawl.must('runSignal', { id: /runs\/([\w-]+)/.exec(page.url())![1], name: 'go' });
  await see(pane(page, 'Log'), 'after');
  await press(page, 'Sign out');
  await see(page, 'Sign in to Pawl');
  expect(await page.context().cookies()).toEqual([]);
});

it('takes a key with APPROVE alone to the approvals, and says what any other page needs', async () => {
  const tools = { shop: { type: 'mock', operations: { refund: {} } } };
  await applyProject(pawl, projectOf({ tools, agents: { clerk: { tools: ['shop'] } } }));
  await (
    await pawl.deployed({ 'agent.py': 'import pawl\npawl.call("tool.shop.refund", {})' }, 'clerk')
  ).run();
  const approver = await pawl.withScopes(['APPROVE']);
  const page = await browser.open(approver, '..');
  await page.waitForURL('**/default/approvals');
  await press(page, 'Approve');
  await confirm(page, 'Approve');
  await see(page, 'Nothing is waiting');
  expect(await menuOf(page)).toEqual(['Approvals']);

  await page.goto(`${pawl.url}/dashboard/default/triggers`);
  await see(page, 'This page needs a key with the READ scope');
  for (const path of ['flag', 'packages', 'keys', 'environments', 'workers']) {
    await page.goto(`${pawl.url}/dashboard/default/${path}`);
    await see(page, 'This page needs the admin key');
    expect(await page.getByRole('main').getByRole('button').count()).toBe(0);
  }

  await pawl.must('apiKeyRevoke', (await pawl.query('{ apiKeys { id } }'))[0]);
  await see(page, 'The key that opened this session was revoked');
});

it('opens an environment named assets, and names a mistyped one', async () => {
  await pawl.must('environmentCreate', { name: 'assets' });
  const page = await browser.open(pawl);
  await page.goto(`${pawl.url}/dashboard/asets/secrets`);
  await see(page, 'no environment named "asets"');
  await page.getByRole('link', { name: 'assets' }).click();
  await page.waitForURL('**/assets/agents');
  await page.reload();
  await see(page, 'No agents yet');
});

it('says so when a script does not load, and reloads', async () => {
  const page = await browser.open(pawl);
  await page.route('**/secrets.page-*.js', (route) => route.abort());
  await page.getByRole('link', { name: 'Secrets' }).click();
  await see(page, 'Its script did not load');
  await page.unrouteAll();
  await press(page, 'Reload');
  await see(page, 'No secrets yet');

  await page.route('**/*.js', (route) => route.abort());
  await page.reload();
  await see(page, 'The dashboard has not started');
  await page.unrouteAll();
  await page.getByRole('link', { name: 'Reload' }).click();
  await see(page, 'No secrets yet');
});

it('opens a row whose columns a narrow window hides', async () => {
  await pawl.withScopes(['READ', 'DEPLOY']);
  const page = await browser.open(pawl, 'keys');
  await see(page, 'DEPLOY');
  expect(await page.getByRole('button', { name: 'Show the whole row' }).count()).toBe(0);
  await page.setViewportSize({ width: 375, height: 700 });
  await page.getByRole('button', { name: 'Show the whole row' }).first().click();
  await see(page.getByRole('dialog'), 'DEPLOY');
  await press(page.getByRole('dialog'), 'Revoke');
  await confirm(page, 'Revoke');
  await see(page.getByRole('row').nth(1), 'Revoked');
});
