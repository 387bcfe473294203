import { alternate, ratePerSecond, time } from '../measure.js';
import type { Pawl } from '../pawl.js';
import { compareTimes, median, rounded, type Result, type Row } from '../report.js';
import { NODE_PRINTS, PYTHON_PRINTS, type Workload } from '../workloads.js';

const TITLES = { bubblewrap: 'bubblewrap', gvisor: 'gVisor' };
/** Time enough for the next sandbox to be started, so that neither side's sample pays for that. */
const PAUSE_MS = { bubblewrap: 100, gvisor: 1200 };
const RATE_SECONDS = 5;

/** A driver with its sandboxes started ahead, against the same driver with a fresh one for each run. */
const driverRow = (driver: keyof typeof TITLES, workload: Workload): Row => ({
  name: `driver-${driver}-${workload.name}`,
  measure: ({ scaled, withOwnPawl }) =>
    withOwnPawl({ PAWL_SANDBOX: driver }, (ahead) =>
      withOwnPawl({ PAWL_SANDBOX: driver, PAWL_WARM_MIB: '0' }, async (fresh) => {
        const runnerOn = async (pawl: Pawl) => {
          const agent = await pawl.agentFor(workload);
          return () => pawl.runChecked(agent, workload);
        };
        const [ours, theirs] = [await runnerOn(ahead), await runnerOn(fresh)];
        const sample = (count: number) =>
          alternate(
            count,
            () => time(ours),
            () => time(theirs),
            PAUSE_MS[driver],
          );
        await sample(3);
        const title = `${TITLES[driver]}, started ahead against fresh: ${workload.title}`;
        const latency = compareTimes(`One run on ${title}`, await sample(scaled(30)), { faster: 2 });
        const rateOf = (work: typeof ours) => () => ratePerSecond(work, RATE_SECONDS);
        const rates = await alternate(scaled(3), rateOf(ours), rateOf(theirs), PAUSE_MS[driver]);
        return [latency, ratesOf(`Sustained on ${title}`, median(rates[0]), median(rates[1]))];
      }),
    ),
});

/** It has no target: on a busy machine, a start that is made ahead still takes its share of the processor. */
const ratesOf = (work: string, ahead: number, fresh: number): Result => ({
  work,
  pawl: `${rounded(ahead)} runs/s`,
  baseline: `${rounded(fresh)} runs/s`,
  ratio: `${(ahead / fresh).toFixed(2)}x the rate`,
  target: 'none',
  met: true,
});

export const driverRows: Row[] = (['bubblewrap', 'gvisor'] as const).flatMap((driver) =>
  [PYTHON_PRINTS, NODE_PRINTS].map((workload) => driverRow(driver, workload)),
);
