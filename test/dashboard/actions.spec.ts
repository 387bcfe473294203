import type { Page } from 'playwright-core';
import { confirm, holdAnswers, loseAnswers, press, see, useBrowser } from '../support/browser.js';
import { saying, usePawl } from '../support/pawl.js';

vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 });
const pawl = usePawl();
const browser = useBrowser();

const dialogOf = (page: Page) => page.getByRole('dialog');
const keysNamed = (name: string) => pawl.sql('select from pawl.api_keys where name = $1', [name]);

async function fillInKey(page: Page, name: string) {
  await press(page, 'New key');
  await dialogOf(page).getByRole('textbox', { name: 'Name' }).fill(name);
}

it('starts one run for a double click, and one for a retry after a lost answer', async () => {
  const agent = await pawl.deployed(saying('one'));
  const runs = async () => (await agent.read('runs { nodes { id } }')).runs.nodes;
  const page = await browser.open(pawl, `agents/${agent.name}`);
  await page.getByRole('button', { name: 'Run', exact: true }).dblclick();
  await page.getByRole('button', { name: 'Start the run' }).dblclick();
  await page.waitForURL('**/runs/*');
  expect(await runs()).toHaveLength(1);

  await page.goBack();
  const mend = await loseAnswers(page, 'runDispatch');
  await press(page, 'Run');
  await press(page, 'Start the run');
  await see(dialogOf(page), 'it is not known whether this was done');
  mend();
  await confirm(page, 'Start the run');
  expect(await runs()).toHaveLength(2);
  await page.waitForURL(`**/runs/${(await runs())[0].id}`);
});

it('shows the one key whose answer was lost, until Done is pressed', async () => {
  const page = await browser.open(pawl, 'keys');
  const mend = await loseAnswers(page, 'apiKeyCreate');
  await fillInKey(page, 'lost');
  await page.keyboard.press('Escape');
  await press(page, 'Create');
  await see(dialogOf(page), 'it is not known whether this was done');
  mend();
  await press(page, 'Create');
  await see(dialogOf(page), /^pawl_/);

  await page.keyboard.press('Escape');
  await page.keyboard.press('Enter');
  await page.mouse.click(5, 5);
  expect(await dialogOf(page).getByRole('button', { name: 'Close' }).count()).toBe(0);
  await see(dialogOf(page), /^pawl_/);
  await confirm(page, 'Done');
  expect(await keysNamed('lost')).toHaveLength(1);
});

it('lets a late answer close only its own dialog, and brings back one that has more to show', async () => {
  const page = await browser.open(pawl, 'environments');
  const releaseEnvironment = await holdAnswers(page, 'environmentCreate');
  const releaseKey = await holdAnswers(page, 'apiKeyCreate');
  await press(page, 'New environment');
  await dialogOf(page).getByLabel('Name').fill('late');
  await press(page, 'Create');
  await confirm(page, 'Hide');

  await page.getByRole('link', { name: 'API keys' }).click();
  await fillInKey(page, 'late');
  await press(page, 'Create');
  await confirm(page, 'Hide');
  releaseKey();
  await see(dialogOf(page), /^pawl_/);
  releaseEnvironment();
  await see(page, 'The environment is ready.');
  await see(dialogOf(page), /^pawl_/);
});

it('brings a refusal into view in a short window', async () => {
  const page = await browser.open(pawl, 'triggers');
  await page.setViewportSize({ width: 900, height: 400 });
  await press(page, 'New notifier');
  await dialogOf(page).getByLabel('URL').fill('https://example.test/');
  await dialogOf(page).getByLabel('Name').fill('no such name!');
  await page.keyboard.press('Enter');
  const bottom = async () => {
    const { y, height } = (await dialogOf(page).getByRole('alert').boundingBox())!;
    return y + height;
  };
  await expect.poll(bottom, { timeout: 30_000 }).toBeLessThan(400);
});

it('says why a session ended, and has the open form after the next sign-in, for the same key alone', async () => {
  const page = await browser.open(pawl, 'keys');
  await fillInKey(page, 'kept');
  await pawl.sql(`update pawl.sessions set expires_at = now()`);
  await see(page, 'This session has ended: it was signed out, or is past its 168 hours.');
  expect(await dialogOf(page).count()).toBe(0);
  await page.getByRole('textbox', { name: 'API key' }).fill(pawl.key!);
  await page.keyboard.press('Enter');
  await press(dialogOf(page), 'Create');
  await see(dialogOf(page), /^pawl_/);
  expect(await keysNamed('kept')).toHaveLength(1);

  const next = await pawl.must(
    'apiKeyCreate',
    { name: 'next', environment: 'default', scopes: ['READ'] },
    'key',
  );
  await pawl.sql(`update pawl.sessions set expires_at = now()`);
  await page.getByRole('textbox', { name: 'API key' }).fill(next.key);
  await page.keyboard.press('Enter');
  await see(page, /^next \(/);
  expect(await page.getByText(/^pawl_/).count()).toBe(0);
});
