import type { Claim } from './check.js';
import type { Cluster } from './cluster.js';
import type { History } from './history.js';

const SHOWN = 5;

function tally(names: string[]): string {
  const count = (name: string): number => names.filter((each) => each === name).length;
  return [...new Set(names)]
    .sort()
    .map((name) => `${count(name)} ${name}`)
    .join(', ');
}

/** What happened, so that a reader can tell a pass from a run in which nothing was at stake. */
export async function printFigures(
  cluster: Cluster,
  history: History,
  takeoverSeconds: number[],
): Promise<void> {
  const tallyOf = async (query: string): Promise<string> =>
    tally((await cluster.sql<{ name: string }>(query)).map(({ name }) => name));
  const { runs, effects, moves } = history;
  const figures = {
    'Runs acknowledged': history.acknowledged.length,
    'They ended as': tally(runs.map(({ status, errorCode }) => errorCode ?? status)),
    'On the legacy path': runs.filter(({ versionId }) => versionId === null).length,
    'Started more than once': runs.filter(({ attempt }) => attempt > 1).length,
    'Calls at the tool server': tally(effects.map(({ operation }) => operation)),
    Approvals: await tallyOf("select status as name from pawl.waits where kind = 'APPROVAL'"),
    Errands: tally(history.errands.map(({ agent }) => agent)),
    'Their waits': await tallyOf("select kind as name from pawl.waits where kind <> 'APPROVAL'"),
    Versions: await tallyOf('select state as name from pawl.agent_versions'),
    'Pointer moves': moves.length,
    Changes: await tallyOf(
      `select action as name from pawl.changes where action ~ 'rolledBack|flag|applied|code'`,
    ),
    'Blob requests refused': cluster.blobs.refused,
    'Runs taken over': `${takeoverSeconds.length}, the slowest after ${Math.max(0, ...takeoverSeconds).toFixed(1)} s`,
  };
  for (const [name, value] of Object.entries(figures)) console.log(`${name.padEnd(26)}${value}`);
}

export function printVerdicts(verdicts: [Claim, string[]][]): void {
  for (const [claim, violations] of verdicts) {
    console.log(violations.length === 0 ? `ok    ${claim}` : `FAIL  ${claim} (${violations.length})`);
    for (const violation of violations.slice(0, SHOWN)) console.log(`        ${violation}`);
  }
}
