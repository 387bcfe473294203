import type { Page } from 'playwright-core';
import { SecretsService } from '../../src/access/index.js';
import { confirm, pane, press, see, useBrowser } from '../support/browser.js';
import { useHttpServer } from '../support/http.js';
import { usePawl } from '../support/pawl.js';
import { hurry, makeDue } from '../support/triggers.js';
import { until } from '../support/until.js';

vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 });
let status = 204;
const receiver = useHttpServer((_, response) => void response.writeHead(status).end());
const pawl = usePawl(() => ({ variables: { PAWL_EGRESS_ALLOW: `127.0.0.1:${receiver.port}` } }));
const browser = useBrowser();

const agent = 'idle';
beforeAll(() => pawl.deployed({ 'agent.py': '' }, agent));

const dialogOf = (page: Page) => page.getByRole('dialog');
const stored = (name: string) => pawl.get(SecretsService).read('default', name);

async function fill(page: Page, button: string, fields: Record<string, string>) {
  await press(page, button);
  for (const [name, text] of Object.entries(fields))
    await dialogOf(page).getByRole('textbox', { name }).first().fill(text);
}

it('does not let anything new replace what has its name', async () => {
  await pawl.must('webhookSet', { name: 'signed', agent, signature: 'GITHUB' });
  await pawl.must('scheduleSet', { name: 'yearly', agent, cron: '0 9 1 1 *' });
  await pawl.must('notifierSet', { name: 'quiet', url: receiver.url, events: ['DEPLOY_WITHDRAWN'] });
  await pawl.must('secretSet', { name: 'TAKEN', value: 'the first' });
  const changes = () => pawl.query('{ changes { nodes { id } } }');
  const before = await changes();

  const page = await browser.open(pawl, 'triggers');
  const isRefused = async (kind: string, fields: Record<string, string>) => {
    await fill(page, `New ${kind}`, fields);
    await press(page, 'Save');
    await see(dialogOf(page), new RegExp(`There is a ${kind} \\S+ already`));
    await confirm(page, 'Cancel');
  };
  await isRefused('webhook', { Name: 'signed', 'The agent': agent });
  await isRefused('schedule', { Name: 'yearly', 'The agent': agent, Cron: '@daily' });
  await isRefused('notifier', { Name: 'quiet', URL: `${receiver.url}/other` });
  await page.getByRole('link', { name: 'Secrets' }).click();
  await isRefused('secret', { Name: 'TAKEN', Value: 'the second' });
  expect(await changes()).toEqual(before);
});

it("shows another's change of the same field, and replaces it only when told to", async () => {
  await pawl.must('scheduleSet', { name: 'contested', agent, cron: '0 1 1 1 *' });
  const page = await browser.open(pawl, 'triggers');
  await fill(page, 'Edit contested', { Cron: '0 2 1 1 *' });
  await pawl.must('scheduleSet', { name: 'contested', cron: '0 3 1 1 *', timeZone: 'Asia/Tokyo' });
  await press(page, 'Save');
  await see(dialogOf(page), 'cron is now "0 3 1 1 *"');
  await page.getByLabel('Replace their change with mine').check();
  await confirm(page, 'Save');
  expect(await pawl.query('{ schedules(name: "contested") { nodes { cron timeZone } } }')).toEqual({
    nodes: [{ cron: '0 2 1 1 *', timeZone: 'Asia/Tokyo' }],
  });
});

it('makes a new signing secret for a webhook and for a notifier, and marks a webhook that lacks one', async () => {
  const old = [
    (await pawl.must('webhookSet', { name: 'hook', agent, signature: 'STANDARD' }, 'secret')).secret,
    (
      await pawl.must(
        'notifierSet',
        { name: 'bell', url: receiver.url, events: ['DEPLOY_WITHDRAWN'] },
        'secret',
      )
    ).secret,
  ];
  await pawl.must('webhookSet', { name: 'paid', agent, signature: 'STRIPE' });
  const page = await browser.open(pawl, 'triggers');
  await see(page.getByRole('row', { name: /^paid/ }), 'Needs its secret');
  for (const name of ['hook', 'bell']) {
    await press(page, `Edit ${name}`);
    await page.getByLabel('Make a new signing secret').check();
    await press(page, 'Save');
    expect(old).not.toContain(await dialogOf(page).getByText('whsec_').innerText());
    await confirm(page, 'Done');
  }
});

it('shows a history past its first page, with the times that were missed', async () => {
  await pawl.must('scheduleSet', { name: 'late', agent, cron: '@yearly' });
  await makeDue(pawl, 'late', new Date(Date.UTC(new Date().getUTCFullYear() - 3, 0, 1)));
  await until(async () => (await pawl.sql('select from pawl.firings where missed = 3')).length > 0);
  await pawl.sql(`insert into pawl.firings (id, trigger_id, outcome)
    select overlay(gen_random_uuid()::text placing 'f' from 1)::uuid, trigger_id, 'FILTERED'
    from pawl.firings, generate_series(1, 60) where missed = 3`);
  const page = await browser.open(pawl, 'triggers');
  await press(page, 'late');
  await press(dialogOf(page), 'Load more');
  await see(dialogOf(page), 'It also stands for 3 later times');
  expect(await dialogOf(page).getByRole('listitem').count()).toBe(61);
});

it('shows a notifier as failing up to and after its last retry, until a test gets through', async () => {
  status = 503;
  await pawl.must('notifierSet', { name: 'pager', url: receiver.url, events: ['RUN_FAILED'] });
  await (await pawl.deployed({ 'agent.py': 'raise ValueError' })).run();
  const page = await browser.open(pawl, 'triggers');
  const row = pane(page, 'Notifiers').getByRole('row', { name: /^pager/ });
  await see(row, 'Failing');
  await until(async () => {
    await hurry(pawl, 'notify');
    return (await pawl.sql(`select from pawl.notifications where status = 'FAILED'`)).length > 0;
  });

  await press(page, 'Test pager');
  await press(page, 'Send');
  await see(dialogOf(page), 'answered 503');
  status = 204;
  await confirm(page, 'Send');
  await see(row, 'Delivered');
  expect(await row.innerText()).not.toContain('Failing');
  await press(page, 'pager');
  await see(dialogOf(page), 'Run failed');
  expect(await dialogOf(page).getByRole('listitem').allTextContents()).toEqual([
    expect.stringMatching(/^DeliveredNotifier test/),
    expect.stringMatching(/^FailedNotifier test.*503/),
    expect.stringMatching(/^FailedRun failed.*503\. Given up after 9 attempts/),
  ]);
});

it('imports a .env file as Windows saves it, and replaces a secret only when told to', async () => {
  await pawl.must('secretSet', { name: 'OLD', value: 'the first' });
  const page = await browser.open(pawl, 'secrets');
  await press(page, 'Import');
  const buffer = Buffer.from('\ufeffOLD=the-second\r\nFRESH="brand new"\r\nPORT=80\r\n', 'utf16le');
  await dialogOf(page).locator('input[type=file]').setInputFiles({ name: '.env', mimeType: '', buffer });
  await until(() => dialogOf(page).getByRole('textbox').inputValue());
  await press(dialogOf(page), 'Import');
  await see(dialogOf(page), 'these exist already: OLD');
  expect(await stored('FRESH')).toBeNull();
  await page.getByLabel('Replace those that exist').check();
  await confirm(page, 'Import');
  await see(page, 'too short to be masked: PORT');
  expect([await stored('OLD'), await stored('FRESH')]).toEqual(['the-second', 'brand new']);

  await fill(page, 'New secret', { Name: 'QUOTED', Value: '"in quotes"' });
  await press(page, 'Save');
  await page.getByLabel('Store it verbatim').check();
  await confirm(page, 'Save');
  expect(await stored('QUOTED')).toBe('"in quotes"');
});
