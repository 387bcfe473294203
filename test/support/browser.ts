import { chromium, type APIResponse, type Browser, type Page, type Route } from 'playwright-core';
import which from 'which';
import type { Client } from './client.js';

/**
 * The system's Chromium, for all the tests of a file. A test fails if its page throws, breaks the content
 * security policy or asks another host for anything.
 */
export function useBrowser() {
  let browser: Browser;
  let faults: string[] = [];

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: await which(process.env.CHROMIUM ?? 'chromium') });
  });
  afterAll(() => browser.close());
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    const found = faults;
    faults = [];
    expect(found).toEqual([]);
  });

  async function visit(url: string, otherOrigins: string[] = []): Promise<Page> {
    const context = await browser.newContext({
      viewport: { width: 1360, height: 860 },
      ignoreHTTPSErrors: true,
    });
    const origins = [new URL(url).origin, ...otherOrigins];
    context.setDefaultTimeout(60_000);
    context.on('weberror', (fault) => faults.push(fault.error().message));
    context.on(
      'console',
      (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
    );
    context.on(
      'request',
      (request) => !origins.includes(new URL(request.url()).origin) && faults.push(request.url()),
    );
    const page = await context.newPage();
    await page.goto(url);
    return page;
  }

  /** A page of the default environment, signed in with the client's key. */
  async function open(client: Client, path = 'agents'): Promise<Page> {
    const page = await visit(`${client.url}/dashboard/default/${path}`);
    await page.getByLabel('API key').fill(client.key!);
    await page.keyboard.press('Enter');
    await page.getByRole('button', { name: 'Sign out' }).waitFor({ state: 'attached' });
    return page;
  }

  return { visit, open };
}

type Scope = Pick<Page, 'getByRole' | 'getByText'>;

export const press = (scope: Scope, name: string) => scope.getByRole('button', { name, exact: true }).click();

/** Waits until the text is on the screen. */
export const see = (scope: Scope, text: string | RegExp) =>
  scope.getByText(text).filter({ visible: true }).first().waitFor();

export const pane = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

/** Submits the open dialog, and waits for it to close. */
export async function confirm(page: Page, name: string) {
  await press(page.getByRole('dialog'), name);
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
}

export async function write(page: Page, path: string, text: string) {
  await page.getByRole('textbox', { name: path }).click();
  await page.keyboard.press('Control+A');
  await page.keyboard.insertText(text);
}

/** Lets each request for this field reach the server, and then leaves its answer to `deliver`. */
async function onAnswers(
  page: Page,
  field: string,
  deliver: (route: Route, response: APIResponse) => Promise<void>,
) {
  let isOn = true;
  await page.route('**/graphql', async (route) => {
    if (!isOn || !route.request().postData()?.includes(`${field}(`)) return route.fallback();
    await deliver(route, await route.fetch());
  });
  return () => void (isOn = false);
}

/** The server does what it is asked, and the page hears nothing. Gives the function that ends this. */
export const loseAnswers = (page: Page, field: string) => onAnswers(page, field, (route) => route.abort());

/** Gives the function that lets the answers through. */
export async function holdAnswers(page: Page, field: string) {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await onAnswers(page, field, (route, response) => released.then(() => route.fulfill({ response })));
  return release;
}
