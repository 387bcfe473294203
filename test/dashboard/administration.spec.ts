import { confirm, pane, press, see, useBrowser } from '../support/browser.js';
import { Client } from '../support/client.js';
import { saying, usePawl } from '../support/pawl.js';

vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 });
const pawl = usePawl();
const browser = useBrowser();

it('keeps the lines of a pasted secret', async () => {
  const page = await browser.open(pawl, 'secrets');
  await press(page, 'New secret');
  await page.getByLabel('Name').fill('PEM');
  await page.getByLabel('Value').fill('\ufeff-----BEGIN-----\r\nabc\r\n-----END-----\r\n');
  const sent = page.waitForRequest((request) => /SecretSet/.test(request.postData() ?? ''));
  await confirm(page, 'Save');
  expect((await sent).postDataJSON().variables.input.value).toBe('-----BEGIN-----\nabc\n-----END-----');
});

it('sets a schedule after a refusal, and shows a webhook URL that works', async () => {
  const agent = await pawl.deployed(saying('one'));
  const page = await browser.open(pawl, 'triggers');
  const dialog = page.getByRole('dialog');
  const begin = async (kind: string) => {
    await press(page, `New ${kind}`);
    await dialog.getByLabel('Name').fill(`my-${kind}`);
    await dialog.getByPlaceholder('Its name').fill(agent.name);
  };
  await begin('schedule');
  await dialog.getByLabel('Cron line').fill('often');
  await press(dialog, 'Save');
  await dialog.getByRole('alert').waitFor();
  await dialog.getByLabel('Cron line').fill('0 9 1 1 *');
  await confirm(page, 'Save');
  await see(pane(page, 'Schedules'), '0 9 1 1 *');

  await begin('webhook');
  await press(dialog, 'Save');
  const url = await dialog.getByText('/hooks/').innerText();
  await confirm(page, 'Done');
  await fetch(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{}' });
  await press(page, 'my-webhook');
  await see(dialog, 'Started');
});

it('names what a key has set before revoking it, and then shows that as paused', async () => {
  const owner = await pawl.withScopes(['READ', 'APPLY']);
  await owner.must('notifierSet', { name: 'pager', url: `${pawl.url}/unused`, events: ['DEPLOY_WITHDRAWN'] });
  const page = await browser.open(pawl, 'keys');
  await press(page.getByRole('row', { name: /APPLY/ }), 'Revoke');
  await see(page.getByRole('dialog'), 'notifier:pager');
  await confirm(page, 'Revoke');
  await page.getByRole('link', { name: 'Triggers' }).click();
  await see(pane(page, 'Notifiers'), 'Paused');
});

it('makes an environment, and a secret and a key in it', async () => {
  const page = await browser.open(pawl, 'environments');
  const dialog = page.getByRole('dialog');
  await press(page, 'New environment');
  await dialog.getByLabel('Name').fill('staging');
  await confirm(page, 'Create');
  const staging = page.getByRole('row').filter({ hasText: 'staging' });
  await staging.getByRole('button', { name: 'Set driver' }).click();
  await dialog.getByLabel('Sandbox driver').selectOption('gVisor');
  await confirm(page, 'Save');
  await staging.getByText('gVisor').waitFor();
  await page.getByRole('link', { name: 'staging' }).click();

  await page.getByRole('link', { name: 'Secrets' }).click();
  await press(page, 'New secret');
  await dialog.getByLabel('Name').fill('TOKEN');
  await dialog.getByLabel('Value').fill('hunter2-hunter2');
  await confirm(page, 'Save');

  await page.getByRole('link', { name: 'API keys' }).click();
  await press(page, 'New key');
  await dialog.getByLabel('Name').fill('ci');
  await press(dialog, 'Create');
  const client = new Client(pawl.url, await dialog.getByText('pawl_').innerText());
  expect(await client.query('{ viewer { environment scopes } }')).toEqual({
    environment: 'staging',
    scopes: ['READ'],
  });
  expect(await client.query('{ secrets { nodes { name } } }')).toEqual({ nodes: [{ name: 'TOKEN' }] });
});

it('makes a limited key, a notifier for a chat and a webhook that signals', async () => {
  const { name: agent } = await pawl.deployed({ 'agent.py': '' });
  const page = await browser.open(pawl, 'keys');
  const dialog = page.getByRole('dialog');
  const create = async (kind: string, fields: Record<string, string>) => {
    await press(page, `New ${kind}`);
    for (const [label, text] of Object.entries(fields)) await dialog.getByLabel(label).fill(text);
  };
  await create('key', { Name: 'site', 'Only these agents': agent });
  for (const name of ['READ', 'RUN']) await dialog.getByRole('checkbox', { name }).click();
  await press(dialog, 'Create');
  await confirm(page, 'Done');
  await see(page, `only ${agent}`);

  await page.getByRole('link', { name: 'Triggers' }).click();
  await create('notifier', { Name: 'team', URL: `${pawl.url}/unused` });
  await dialog.getByLabel('Format').selectOption('Discord');
  await press(dialog, 'Save');
  await confirm(page, 'Done');
  expect(await pawl.must('notifierDelete', { name: 'team' }, 'notifier { format }')).toMatchObject({
    notifier: { format: 'DISCORD' },
  });

  await create('webhook', { Name: 'paid', Signal: 'paid', Session: '${body.cart}' });
  await dialog.getByPlaceholder('Its name').fill(agent);
  await press(dialog, 'Save');
  await confirm(page, 'Done');
  expect(await pawl.query('{ webhooks(name: "paid") { nodes { signal session } } }')).toEqual({
    nodes: [{ signal: 'paid', session: '${body.cart}' }],
  });
});

it('points the menu at another environment while its page is still loading', async () => {
  await pawl.must('environmentCreate', { name: 'slow' });
  const page = await browser.open(pawl, 'environments');
  // It is never answered.
  await page.route('**/agents.page-*.js', () => undefined);
  const asked = page.waitForRequest('**/agents.page-*.js');
  await page.getByRole('link', { name: 'slow' }).click();
  await asked;
  await page.getByRole('link', { name: 'Secrets' }).click();
  await page.waitForURL('**/secrets');
  expect(new URL(page.url()).pathname).toBe('/dashboard/slow/secrets');
});

it('keeps a signature check that a webhook got while its form was open', async () => {
  const { name: agent } = await pawl.deployed({ 'agent.py': '' });
  await pawl.must('webhookSet', { name: 'contested', agent });
  const page = await browser.open(pawl, 'triggers');
  await press(page, 'Edit contested');
  await pawl.must('webhookSet', { name: 'contested', signature: 'GITHUB' });
  await page.getByRole('dialog').getByLabel('Params').fill('{"n": 1}');
  await confirm(page, 'Save');
  expect(await pawl.query('{ webhooks(name: "contested") { nodes { signature mapping } } }')).toEqual({
    nodes: [{ signature: 'GITHUB', mapping: { n: 1 } }],
  });
});
