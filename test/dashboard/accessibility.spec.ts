import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AxeResults } from 'axe-core';
import type { Locator, Page } from 'playwright-core';
import { pane, press, see, useBrowser, write } from '../support/browser.js';
import { ROOT } from '../support/cli.js';
import { succeeded } from '../support/client.js';
import { deployDesk, DESK_SPECS } from '../support/desk-agent.js';
import { saying, usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { until } from '../support/until.js';

vi.setConfig({ testTimeout: 600_000, hookTimeout: 600_000 });
const pawl = usePawl();
const browser = useBrowser();

const AXE = readFileSync(join(ROOT, 'node_modules/axe-core/axe.min.js'), 'utf8');
const ASKS = `import pawl
PARAMS = [{"name": "order", "type": "integer", "label": "Order", "required": True}]
print("Refunding")
pawl.call("tool.shop.refund", pawl.params)
`;
const END_TRANSITIONS =
  'document.getAnimations().forEach((each) => each instanceof CSSTransition && each.finish())';
let runId: string;
let turns: string[];

beforeAll(async () => {
  const agents = { clerk: { tools: ['shop'] }, typist: { tools: ['shop'] }, ...DESK_SPECS.agents };
  const workflows = { undo: { steps: [{ id: 'pay', uses: 'tool.shop.refund' }] } };
  const tools = { shop: { type: 'mock', operations: { refund: {} } }, ...DESK_SPECS.tools };
  await applyProject(pawl, projectOf({ agents, tools, workflows }));
  const agent = await pawl.deployed(saying('one'), 'clerk');
  await agent.run();
  succeeded(await agent.deploy({ 'agent.py': ASKS }));
  runId = (await agent.run({ order: 1 }, 'id')).id;
  await agent.run({ order: 2 });
  succeeded(await agent.deploy(saying('three'), { canary: { percent: 10 } }));
  const desk = await deployDesk(pawl);
  const turn = async (wait: boolean) => (await desk.dispatch({ session: 'user-42', wait })).run.id;
  turns = [await turn(true), await turn(false)];
  await pawl.must('scheduleSet', { name: 'yearly', workflow: 'undo', cron: '0 9 1 1 *' });
  await pawl.must('secretSet', { name: 'TOKEN', value: 'not-a-real-token' });
  await pawl.withScopes(['READ']);
});

/** The dark page is the light one but for its colours. */
const LOOKS = [
  { colorScheme: 'light', width: 375, options: {} },
  { colorScheme: 'dark', width: 1360, options: { runOnly: ['color-contrast', 'link-in-text-block'] } },
  { colorScheme: 'light', width: 1360, options: {} },
] as const;

/** Once all of it is drawn, the page breaks none of axe's rules, shows no error, and does not scroll sideways. */
async function expectSound(page: Page, name: string) {
  await page.getByRole('heading', { level: 1 }).waitFor();
  await until(async () => (await page.locator('.mantine-Skeleton-root').count()) === 0);
  await page.evaluate(AXE);
  for (const { colorScheme, width, options } of LOOKS) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await page.setViewportSize({ width, height: 860 });
    await page.locator(`html[data-mantine-color-scheme=${colorScheme}]`).waitFor();
    await page.evaluate(END_TRANSITIONS);
    const settings = JSON.stringify({ resultTypes: ['violations'], ...options });
    const { violations } = await page.evaluate<AxeResults>(`axe.run(${settings})`);
    expect({
      where: [name, colorScheme, width],
      violations: violations.flatMap(({ nodes }) => nodes.map((node) => node.failureSummary + node.html)),
      errors: await page.getByRole('button', { name: 'Try again' }).count(),
      overflow: await page.evaluate('Math.max(document.documentElement.scrollWidth - innerWidth, 0)'),
    }).toEqual({ where: [name, colorScheme, width], violations: [], errors: 0, overflow: 0 });
  }
}

it("shows every page soundly in light, in dark and at a phone's width", async () => {
  const page = await browser.open(pawl);
  const sections = await page.getByRole('navigation').getByRole('link').all();
  const paths = await Promise.all(sections.map(async (link) => (await link.getAttribute('href'))!));
  expect(paths.length).toBeGreaterThan(10);
  const tabs = ['', '/versions', '/versions/2', '/history', '/code'].map((tab) => `agents/clerk${tab}`);

  for (const path of [...paths, 'approvals?view=all', `runs/${runId}`, 'nowhere', ...tabs]) {
    await page.goto(new URL(path, `${pawl.url}/dashboard/default/`).href);
    await expectSound(page, path);
  }
  await write(page, 'agent.py', 'import nowhere\n');
  await page.keyboard.press('Control+S');
  await page.locator('.line-fault').waitFor();
  await expectSound(page, 'a failed deploy');
  await press(page, 'Run');
  await press(page, 'Start the run');
  await expectSound(page, 'a form with a fault');
  await press(page, 'Cancel');
  await page.setViewportSize({ width: 375, height: 860 });
  await press(page, 'Menu');
  await press(page, 'Sign out');
  await see(page, 'Sign in to Pawl');
  await expectSound(page, 'signing in');
});

it('shows waits, streams, files and state soundly, and the dialogs that act on them', async () => {
  const page = await browser.open(pawl);
  const dialogsByPath = {
    [`runs/${turns[0]}`]: ['Answer', 'Send a signal'],
    [`runs/${turns[0]}?view=journal`]: ['Denied'],
    [`runs/${turns[1]}`]: [],
    'agents/desk/state': ['cursor', 'Run'],
    'agents/desk/state?session=user-42': [],
  };
  for (const [path, buttons] of Object.entries(dialogsByPath)) {
    await page.goto(`${pawl.url}/dashboard/default/${path}`);
    await expectSound(page, path);
    for (const button of buttons) {
      // A table draws only the rows near the screen.
      if (button === 'Denied') await pane(page, 'Journal').scrollIntoViewIfNeeded();
      await press(page, button);
      await page.getByRole('dialog').waitFor();
      await expectSound(page, button);
      await page.keyboard.press('Escape');
      await page.getByRole('dialog').waitFor({ state: 'hidden' });
    }
  }
});

it('creates, deploys, runs, approves and rolls back by keyboard alone', async () => {
  const page = await browser.open(pawl);
  const { keyboard } = page;
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const isFocused = async (target: Locator) => (await target.and(page.locator(':focus')).count()) > 0;
  const focusLandsOn = (target: Locator) => until(() => isFocused(target));
  const reach = async (target: Locator, key = 'Tab') => {
    await target.first().waitFor();
    for (let presses = 0; !(await isFocused(target)); presses++) {
      expect(presses).toBeLessThan(60);
      await keyboard.press(key);
    }
  };
  const use = async (target: Locator, key?: string) => {
    await reach(target, key);
    await keyboard.press('Enter');
  };
  const answer = async (label: string, text: string) => {
    await focusLandsOn(page.getByRole('dialog').getByLabel(label));
    await keyboard.type(`${text}\n`);
    await page.getByRole('dialog').waitFor({ state: 'hidden' });
  };

  await use(page.getByRole('link', { name: 'Skip to the content' }));
  await use(button('New agent'));
  await focusLandsOn(page.getByRole('dialog').getByLabel('Name'));
  await keyboard.press('Escape');
  await focusLandsOn(button('New agent'));
  await keyboard.press('Enter');
  await answer('Name', 'typist');
  await focusLandsOn(page.getByRole('main'));

  await use(button('Deploy'));
  await see(page, 'v1 is live.');
  await focusLandsOn(button('Deploy'));
  await reach(page.getByRole('textbox', { name: 'agent.py' }));
  await see(page, 'Esc, then Tab, leaves the editor');
  await keyboard.press('Control+A');
  await keyboard.insertText(ASKS);
  await keyboard.press('Control+S');
  await see(page, 'v2 serving');
  await keyboard.press('Escape');
  await keyboard.press('Shift+Tab');
  await focusLandsOn(button('Other ways to deploy'));

  await use(button('Run'), 'Shift+Tab');
  await answer('Order', '7');
  await focusLandsOn(page.getByRole('main'));
  await use(button('Approve'));
  await answer('Comment', 'Fine');
  await see(page.getByRole('status'), 'Succeeded');

  await use(page.getByRole('link', { name: 'typist' }), 'Shift+Tab');
  await reach(page.getByRole('tab', { name: 'Overview' }));
  for (const _ of ['History', 'State', 'Versions']) await keyboard.press('ArrowLeft');
  await page.waitForURL('**/versions');
  await focusLandsOn(page.getByRole('tab', { name: 'Versions' }));
  await use(button('Roll back'));
  await answer('Reason', 'By keyboard');
  await see(page, 'v1 serving');
});
