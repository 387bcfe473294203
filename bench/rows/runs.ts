import { setTimeout as delay } from 'node:timers/promises';
import { succeeded, type AgentClient } from '../../test/support/client.js';
import { alternate, IN_FLIGHT, PAUSE_MS, ratePerSecond, saturate, time, type Work } from '../measure.js';
import { runBare } from '../packages.js';
import { compareRates, compareTimes, median, type Row } from '../report.js';
import type { Stage } from '../stage.js';
import {
  assertPrinted,
  filesOf,
  NODE_AI_SDK,
  PYTHON_OPENAI,
  PYTHON_PRINTS,
  REAL_AGENTS,
  WORKLOADS,
  type Workload,
} from '../workloads.js';

/** Time for Pawl to learn what the runs load and to make its template, and for both sides' JavaScript to be compiled. */
const WARM_UP_SECONDS = 10;

async function warmUp(work: Work): Promise<void> {
  const end = performance.now() + WARM_UP_SECONDS * 1000;
  while (performance.now() < end) await work().then(() => delay(PAUSE_MS));
}

/** Each side's median rate. They take turns, since a machine's speed drifts by more than a target's margin. */
async function sustained(ours: Work, theirs: Work, scaled: Stage['scaled']): Promise<[number, number]> {
  for (const work of [ours, theirs]) await saturate(work, (started) => started < IN_FLIGHT);
  await ratePerSecond(ours, scaled(3));
  const rateOf = (work: Work) => () => ratePerSecond(work, 3);
  const [pawl, baseline] = await alternate(scaled(5), rateOf(ours), rateOf(theirs));
  return [median(pawl), median(baseline)];
}

/** Against the same script as a bare process. */
const warmRuns = (workload: Workload): Row => ({
  name: `warm-${workload.name}`,
  async measure({ pawl, model, scaled }) {
    const agent = await pawl.agentFor(workload);
    const ours = () => pawl.runChecked(agent, workload);
    const bare = async () => assertPrinted(workload, await runBare(workload, model.variables));
    await bare();
    await warmUp(ours);
    const samples = await alternate(
      scaled(30),
      () => time(ours),
      () => time(bare),
    );
    const rates = await sustained(ours, bare, scaled);
    return [
      compareTimes(`One warm run: ${workload.title}`, samples, { faster: 10 }),
      compareRates(`Sustained: ${workload.title}`, ...rates, workload.runtime === 'PYTHON' ? 10 : 2),
    ];
  },
});

/** Against a warm run of the same agent. */
const afterChanges = (workload: Workload): Row => ({
  name: `after-change-${workload.name}`,
  async measure({ pawl, scaled }) {
    const agent = await pawl.agentFor(workload);
    const run = () => pawl.runChecked(agent, workload);
    let edit = 0;
    const changes: Record<string, Work> = {
      'a code-only deploy': async () => succeeded(await agent.deploy(filesOf(workload, ++edit))),
      'an apply that leaves its grants alone': () => pawl.grantModel({ [`other-${++edit}`]: {} }),
    };
    const results = [];
    for (const [title, change] of Object.entries(changes)) {
      await warmUp(run);
      const warm: number[] = [];
      const first: number[] = [];
      while (warm.length < scaled(15)) warm.push(await delay(PAUSE_MS).then(() => time(run)));
      while (first.length < scaled(15)) {
        await change();
        first.push(await delay(PAUSE_MS).then(() => time(run)));
      }
      results.push(compareTimes(`First run after ${title}: ${workload.title}`, [first, warm], { within: 3 }));
    }
    return results;
  },
});

/** Each run is of the next agent in turn, and no two agents have the same code. */
const manyAgents = (workload: Workload): Row => ({
  name: `many-agents-${workload.name}`,
  measure: ({ baseline, scaled, withOwnPawl }) =>
    withOwnPawl({}, async (pawl) => {
      const agents = await pawl.deployMany(workload, 200);
      let turn = 0;
      const next = () => pawl.runChecked(agents[turn++ % agents.length] as AgentClient, workload);
      await warmUp(next);
      await saturate(next, (started) => started < agents.length);
      const rates = await sustained(next, () => baseline.run(workload), scaled);
      return [compareRates(`Sustained, ${agents.length} agents in turn: ${workload.title}`, ...rates, 2)];
    }),
});

/** Each sample is the first run of new code, on a server that keeps nothing warm. */
const coldRuns = (workload: Workload): Row => ({
  name: `cold-${workload.name}`,
  measure: ({ baseline, scaled, withOwnPawl }) =>
    withOwnPawl({ PAWL_WARM_MIB: '0' }, async (pawl) => {
      const agent = await pawl.agentFor(workload);
      const [ours, theirs] = [() => pawl.runChecked(agent, workload), () => baseline.run(workload)];
      for (const work of [theirs, ours]) await ratePerSecond(work, 2);
      let edit = 0;
      const firstRun = async (): Promise<number> => {
        succeeded(await agent.deploy(filesOf(workload, ++edit), { rehearse: false }));
        await delay(PAUSE_MS);
        return time(ours);
      };
      const samples = await alternate(scaled(30), firstRun, () => time(theirs));
      return [compareTimes(`First run, nothing warm: ${workload.title}`, samples, { within: 1.25 })];
    }),
});

export const runRows: Row[] = [
  ...REAL_AGENTS.map(warmRuns),
  ...[PYTHON_OPENAI, NODE_AI_SDK].map(afterChanges),
  ...[PYTHON_OPENAI, PYTHON_PRINTS].map(manyAgents),
  ...WORKLOADS.map(coldRuns),
];
