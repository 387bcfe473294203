import { succeeded, type AgentClient } from '../../test/support/client.js';
import { applyProject, projectOf } from '../../test/support/project.js';
import { dashboardQueries } from '../dashboard-queries.js';
import { growHistory, type HistorySize } from '../history.js';
import { alternate, time } from '../measure.js';
import type { Pawl } from '../pawl.js';
import { compareTimes, median, rounded, type Result, type Row } from '../report.js';
import { filesOf, PYTHON_PRINTS } from '../workloads.js';

/** Just enough to fill every page that the dashboard asks for. */
export const SMALL: HistorySize = { agents: 100, versions: 200, runs: 5000 };
export const LARGE: HistorySize = { agents: 10_000, versions: 10_000, runs: 1_000_000 };
const TARGET = { within: 1.5 };

/** Filters that few runs pass, or none. */
const NARROW_FILTERS = [
  { status: 'CANCELLED', agent: null },
  { status: 'CANCELLED' },
  { status: 'FAILED' },
  { search: 'nowhere' },
  { until: new Date(Date.now() - 14 * 86_400_000).toISOString() },
];

interface Site {
  pawl: Pawl;
  agent: AgentClient;
  variables: object;
}

async function siteOf(pawl: Pawl, database: string, size: HistorySize): Promise<Site> {
  const agent = await pawl.deploy(PYTHON_PRINTS);
  const { digest } = await applyProject(pawl, projectOf({ agents: { [agent.name]: {} } }));
  await growHistory(database, size);
  const { id } = await agent.run({}, 'id');
  return {
    pawl,
    agent,
    variables: {
      id,
      name: agent.name,
      agent: agent.name,
      number: 1,
      from: 1,
      to: 2,
      position: 1,
      runtime: 'PYTHON',
      canRead: true,
      digest,
    },
  };
}

async function compare(large: Site, small: Site, samples: number): Promise<Result[]> {
  const onBoth = async (work: (site: Site) => Promise<unknown>): Promise<[number[], number[]]> => {
    const sides = [() => time(() => work(large)), () => time(() => work(small))] as const;
    await alternate(5, ...sides, 0);
    return alternate(samples, ...sides, 5);
  };
  const queries = [];
  const cases = dashboardQueries().flatMap(([name, query]) =>
    [{}, ...(query.includes('$status: RunStatus') ? NARROW_FILTERS : [])].map((filter) => ({
      name,
      query,
      filter,
    })),
  );
  for (const { name, query, filter } of cases) {
    const times = await onBoth(({ pawl, variables }) => pawl.admin.query(query, { ...variables, ...filter }));
    queries.push({ name, times, ratio: median(times[0]) / median(times[1]) });
    console.error(`  ${name}: ${times.map((side) => rounded(median(side))).join(' ms against ')} ms`);
  }
  const worst = queries.reduce((a, b) => (b.ratio > a.ratio ? b : a));
  let edit = 0;
  const dispatch = await onBoth(({ pawl, agent }) => pawl.runChecked(agent, PYTHON_PRINTS));
  const deploy = await onBoth(async ({ agent }) =>
    succeeded(await agent.deploy(filesOf(PYTHON_PRINTS, ++edit))),
  );
  const title = 'Large database against small';
  return [
    compareTimes(
      `${title}: the worst of ${queries.length} dashboard queries (${worst.name})`,
      worst.times,
      TARGET,
    ),
    compareTimes(`${title}: a run`, dispatch, TARGET),
    compareTimes(`${title}: a deploy`, deploy, TARGET),
  ];
}

export const largeDatabaseRow: Row = {
  name: 'large-database',
  onRequest: true,
  measure: ({ withOwnPawl, scaled }) =>
    withOwnPawl({}, (first, large) =>
      withOwnPawl({}, async (second, small) => {
        const size = { ...LARGE, runs: scaled(LARGE.runs) };
        return compare(await siteOf(first, large, size), await siteOf(second, small, SMALL), scaled(40));
      }),
    ),
};
