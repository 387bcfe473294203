import { chromium, type Page } from 'playwright-core';
import which from 'which';
import { applyProject, projectOf } from '../../test/support/project.js';
import { growHistory, type HistorySize } from '../history.js';
import { alternate, time } from '../measure.js';
import type { Pawl } from '../pawl.js';
import { compareTimes, percentile, rounded, type Result, type Row } from '../report.js';
import { LARGE, SMALL } from './large.js';

const FRAME_MS = 1000 / 60;
const FRAMES = 480;
const LINES = 100_000;
const CALLS = 10_000;
const OPENING_MS = 3000;
const BUSY_AGENT = `import json, os, urllib.request, pawl
from concurrent.futures import ThreadPoolExecutor
def sort(n):
    prompt = {"model": pawl.model, "messages": [{"role": "user", "content": f"Sort ticket {n}"}]}
    urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json.dumps(prompt).encode()).read()
    pawl.call("tool.desk.note", {"ticket": n})
list(ThreadPoolExecutor(32).map(sort, range(${CALLS / 2})))
`;

/** Each page, and something that it shows only once its data is there. */
const PAGES = {
  Agents: ['agents', '.row-link'],
  Runs: ['runs', '.row-link'],
  "an agent's overview": ['agents/subject', '.row-link'],
  'its versions': ['agents/subject/versions', '.row-link'],
  'its code': ['agents/subject/code', '.cm-line'],
} as const;

interface Site {
  page: Page;
  pawl: Pawl;
  show(path: string, sign: string): Promise<void>;
}

/** Lends a browser that is signed in to a server with this much history. */
async function withSite<T>(
  pawl: Pawl,
  database: string,
  size: HistorySize,
  use: (site: Site) => Promise<T>,
): Promise<T> {
  const content = `print("\\n".join(f"INFO fetched page {i} of the catalogue in {i % 97} ms" for i in range(${LINES})))`;
  await pawl.must('agentCreate', { name: 'subject', runtime: 'PYTHON' });
  await pawl.must('agentDeploy', { agent: 'subject', files: [{ path: 'agent.py', content }] });
  await growHistory(database, size);
  const browser = await chromium.launch({ executablePath: await which(process.env.CHROMIUM ?? 'chromium') });
  try {
    const page = await browser.newPage({ viewport: { width: 1360, height: 860 } });
    await page.goto(pawl.url);
    await page.getByLabel('API key').fill(pawl.key ?? '');
    await page.keyboard.press('Enter');
    await page.waitForURL('**/agents');
    const show: Site['show'] = async (path, sign) => {
      await page.goto(`${pawl.url}/dashboard/default/${path}`, { waitUntil: 'commit' });
      // Playwright's own waiting looks too seldom to time by.
      await page.evaluate(
        `(async () => { while (!document.querySelector('${sign}')) await new Promise(requestAnimationFrame) })()`,
      );
    };
    return await use({ page, pawl, show });
  } finally {
    await browser.close();
  }
}

/** Scrolls by a step at each frame. The work is all that the page's thread does meanwhile. */
async function scroll(page: Page, work: string, box: string, step: number): Promise<Result> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable');
  const busyMs = async (): Promise<number> => {
    const { metrics } = await devtools.send('Performance.getMetrics');
    return (metrics.find(({ name }) => name === 'TaskDuration')?.value ?? NaN) * 1000;
  };
  const before = await busyMs();
  const gaps = await page.evaluate<number[]>(`(async () => {
    const times = [];
    const start = ${box}.scrollTop;
    while (times.length <= ${FRAMES}) {
      times.push(await new Promise(requestAnimationFrame));
      ${box}.scrollBy(0, ${step});
    }
    if ((${box}.scrollTop - start) / ${step * FRAMES} < 0.9) throw new Error('The scrolling stalled.');
    return times.slice(1).map((time, index) => time - times[index]);
  })()`);
  const workMs = ((await busyMs()) - before) / FRAMES;
  const late = gaps.filter((gap) => gap > FRAME_MS * 1.5).length;
  return {
    work: `${work}: from one frame to the next`,
    pawl: `${[0.5, 0.95, 0.99].map((share) => rounded(percentile(gaps, share))).join(' / ')} ms`,
    baseline: `${late} of ${FRAMES} frames late`,
    ratio: `${rounded(workMs)} ms of work a frame`,
    target: `at most ${rounded(FRAME_MS / 2)} ms`,
    met: workMs <= FRAME_MS / 2,
  };
}

async function measureScrolling({ page, pawl, show }: Site): Promise<Result[]> {
  await show(...PAGES['its versions']);
  const versions = await scroll(page, 'Scrolling through 1,000 versions', 'document.documentElement', 90);
  const { run } = await pawl.must('runDispatch', { agent: 'subject', wait: true }, 'run { id }');
  await show(`runs/${run.id}`, '[aria-label=Log] .cm-line');
  await page.getByText(`page ${LINES - 1} `).click();
  const log = `document.querySelector('[aria-label=Log] .cm-scroller')`;
  return [
    versions,
    await scroll(page, 'Scrolling a log of 100,000 lines', log, -90),
    await scroll(page, 'Dragging through all of that log', log, -4000),
  ];
}

async function measureTimeline({ page, pawl, show }: Site): Promise<Result[]> {
  const agent = await pawl.deployed({ 'agent.py': BUSY_AGENT });
  const desk = { type: 'mock', operations: { note: { safety: { trusted: true } } } };
  const agents = { [agent.name]: { tools: ['desk'], model: 'mock/small' } };
  await applyProject(pawl, projectOf({ agents, tools: { desk }, providers: { mock: { type: 'mock' } } }));
  const { id, error } = await agent.run({}, 'id error { message }');
  if (error) throw new Error(error.message);
  const tree = `document.querySelector('[role=tree]')`;
  const firstMs = await time(() => show(`runs/${id}`, '[role=treeitem]'));
  const restMs = await time(() => page.getByText('Reading the journal').waitFor({ state: 'detached' }));
  const work = `a timeline of ${CALLS.toLocaleString('en')} calls`;
  return [
    {
      work: `Opening ${work}`,
      pawl: `${rounded(firstMs)} ms to its first rows`,
      baseline: '',
      ratio: `${rounded(firstMs + restMs)} ms to all of them`,
      target: `at most ${OPENING_MS} ms`,
      met: firstMs + restMs <= OPENING_MS,
    },
    await scroll(page, `Scrolling ${work}`, tree, 90),
    await scroll(page, 'Dragging through that timeline', tree, 800),
  ];
}

async function measureLoading(large: Site, small: Site, samples: number): Promise<Result[]> {
  const results = [];
  for (const [name, [path, sign]] of Object.entries(PAGES)) {
    const load = (site: Site) => async (): Promise<number> => {
      const ms = await time(() => site.show(path, sign));
      await site.page.goto('about:blank');
      return ms;
    };
    await alternate(1, load(large), load(small));
    const times = await alternate(samples, load(large), load(small));
    results.push(compareTimes(`Large database against small: loading ${name}`, times, { within: 1.5 }));
  }
  return results;
}

export const dashboardRows: Row[] = [
  {
    name: 'dashboard-scrolling',
    onRequest: true,
    measure: ({ withOwnPawl }) =>
      withOwnPawl({}, (pawl, database) =>
        withSite(pawl, database, { ...SMALL, versions: 1000 }, measureScrolling),
      ),
  },
  {
    name: 'dashboard-timeline',
    onRequest: true,
    measure: ({ withOwnPawl }) =>
      withOwnPawl({}, (pawl, database) => withSite(pawl, database, SMALL, measureTimeline)),
  },
  {
    name: 'dashboard-loading',
    onRequest: true,
    measure: ({ withOwnPawl, scaled }) =>
      withOwnPawl({}, (first, firstDatabase) =>
        withOwnPawl({}, (second, secondDatabase) =>
          withSite(first, firstDatabase, { ...LARGE, runs: scaled(LARGE.runs) }, (large) =>
            withSite(second, secondDatabase, SMALL, (small) => measureLoading(large, small, scaled(25))),
          ),
        ),
      ),
  },
];
