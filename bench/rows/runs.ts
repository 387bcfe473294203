import { setTimeout as delay } from 'node:timers/promises';
import { succeeded, type AgentClient } from '../../test/support/client.js';
import { alternate, IN_FLIGHT, PAUSE_MS, ratePerSecond, saturate, time, type Work } from '../measure.js';
import { compareRates, compareTimes, median, type Row } from '../report.js';
import type { Stage } from '../stage.js';
import {
  filesOf,
  NODE_IMPORTS,
  NODE_PRINTS,
  PYTHON_IMPORTS,
  PYTHON_PRINTS,
  WORKLOADS,
  type Workload,
} from '../workloads.js';

/** Both sides' own JavaScript is compiled as it runs, and Pawl makes its template, so neither is timed at once. */
async function warmUp(work: Work, seconds = 1): Promise<void> {
  await saturate(work, (started) => started < 2 * IN_FLIGHT);
  await ratePerSecond(work, seconds);
}

/** Each side's median rate. They take turns, since a machine's speed drifts by more than a target's margin. */
async function sustained(ours: Work, theirs: Work, scaled: Stage['scaled']): Promise<[number, number]> {
  for (const work of [ours, theirs]) await warmUp(work, scaled(3));
  const rateOf = (work: Work) => () => ratePerSecond(work, 3);
  const [pawl, baseline] = await alternate(scaled(5), rateOf(ours), rateOf(theirs));
  return [median(pawl), median(baseline)];
}

const latency = (workload: Workload): Row => ({
  name: `latency-${workload.name}`,
  async measure({ pawl, baseline, scaled }) {
    const agent = await pawl.agentFor(workload);
    const [ours, theirs] = [() => pawl.runChecked(agent, workload), () => baseline.run(workload)];
    await warmUp(ours);
    await warmUp(theirs);
    const imports = workload.packages.length > 0;
    const samples = await alternate(
      scaled(imports ? 30 : 60),
      () => time(ours),
      () => time(theirs),
    );
    return [compareTimes(`One run at a time: ${workload.title}`, samples, { faster: imports ? 10 : 2 })];
  },
});

const rate = (workload: Workload, target: number): Row => ({
  name: `rate-${workload.name}`,
  async measure({ pawl, baseline, scaled }) {
    const agent = await pawl.agentFor(workload);
    const rates = await sustained(
      () => pawl.runChecked(agent, workload),
      () => baseline.run(workload),
      scaled,
    );
    return [compareRates(`Sustained: ${workload.title}`, ...rates, target)];
  },
});

/** Each run is of the next agent in turn, so no one template or spare is always at hand. */
const manyAgents = (count: number, target: number): Row => ({
  name: `many-agents-${count}`,
  onRequest: true,
  measure: ({ baseline, scaled, withOwnPawl }) =>
    withOwnPawl({}, async (pawl) => {
      const agents: AgentClient[] = [];
      while (agents.length < count) agents.push(await pawl.deployed(filesOf(PYTHON_PRINTS, agents.length)));
      let turn = 0;
      const next = () => pawl.runChecked(agents[turn++ % count] as AgentClient, PYTHON_PRINTS);
      await saturate(next, (started) => started < 3 * count);
      const title = `Sustained: ${count} Python agents that print, in turn`;
      const rates = await sustained(next, () => baseline.run(PYTHON_PRINTS), scaled);
      return [compareRates(title, ...rates, target)];
    }),
});

/** Each sample is the first run of new code, on a server that keeps nothing warm. */
const firstRuns: Row = {
  name: 'first-run',
  measure: ({ baseline, scaled, withOwnPawl }) =>
    withOwnPawl({ PAWL_WARM_MIB: '0' }, async (pawl) => {
      const results = [];
      for (const workload of WORKLOADS) {
        const agent = await pawl.agentFor(workload);
        await warmUp(() => pawl.runChecked(agent, workload));
        let edit = 0;
        const firstRun = async (): Promise<number> => {
          succeeded(await agent.deploy(filesOf(workload, ++edit), { rehearse: false }));
          await delay(PAUSE_MS);
          return time(() => pawl.runChecked(agent, workload));
        };
        const samples = await alternate(scaled(30), firstRun, () => time(() => baseline.run(workload)));
        results.push(compareTimes(`First run, nothing warm: ${workload.title}`, samples, { within: 1.25 }));
      }
      return results;
    }),
};

export const runRows: Row[] = [
  rate(PYTHON_PRINTS, 2),
  rate(NODE_PRINTS, 0.9),
  rate(PYTHON_IMPORTS, 10),
  rate(NODE_IMPORTS, 2),
  ...WORKLOADS.map(latency),
  firstRuns,
  manyAgents(20, 2),
  manyAgents(200, 0.8),
];
