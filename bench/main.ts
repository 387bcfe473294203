import { availableParallelism, cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { formatTable, type Result, type Row } from './report.js';
import { conversationRow } from './rows/conversation.js';
import { crowdRows } from './rows/crowds.js';
import { dashboardRows } from './rows/dashboard.js';
import { deployRows } from './rows/deploys.js';
import { driverRows } from './rows/drivers.js';
import { interfaceRows } from './rows/interfaces/index.js';
import { largeDatabaseRow } from './rows/large.js';
import { memoryRows } from './rows/memory.js';
import { readsRow } from './rows/reads.js';
import { planImpactRow, rehearsalRows } from './rows/rehearsal.js';
import { replayRow } from './rows/replay.js';
import { runRows } from './rows/runs.js';
import { sizeRows } from './rows/sizes.js';
import { firstValueRow } from './rows/stream.js';
import { tokensRow } from './rows/tokens.js';
import { childrenRow, sleepersRow } from './rows/waits.js';
import { withStage } from './stage.js';

const ROWS: Row[] = [
  ...runRows,
  ...driverRows,
  ...crowdRows,
  readsRow,
  tokensRow,
  conversationRow,
  ...deployRows,
  ...rehearsalRows,
  planImpactRow,
  replayRow,
  firstValueRow,
  childrenRow,
  sleepersRow,
  ...memoryRows,
  ...sizeRows,
  ...interfaceRows,
  largeDatabaseRow,
  ...dashboardRows,
];

const USAGE = `Usage: npm run bench -- [--quick] [row ...]

Measures Pawl beside bare processes, and beside graphile-worker with a fresh bubblewrap sandbox per job.
It prints a Markdown table, and needs the npm registry, and micromamba to reach conda-forge.
The rows for gVisor need runsc, and root.
A row is chosen by any part of its name. --quick takes a fifth of the samples.

${ROWS.map(({ name, onRequest }) => `  ${name}${onRequest ? ' (only when named)' : ''}`).join('\n')}`;

const { values, positionals } = parseArgs({
  options: { quick: { type: 'boolean', default: false }, help: { type: 'boolean', short: 'h' } },
  allowPositionals: true,
});
const chosen = ROWS.filter(({ name, onRequest }) =>
  positionals.length === 0 ? !onRequest : positionals.some((part) => name.includes(part)),
);
if (values.help || chosen.length === 0) {
  console.log(USAGE);
  process.exit(values.help ? 0 : 2);
}

await withStage(values.quick ? 0.2 : 1, async (stage) => {
  const results: Result[] = [];
  for (const row of chosen) {
    console.error(`Measuring ${row.name}`);
    try {
      const measured = await row.measure(stage);
      results.push(...measured);
      for (const result of measured) console.error(`  ${Object.values(result).join(' | ')}`);
    } catch (error) {
      // The other rows take long enough to be worth finishing.
      console.error(error);
      process.exitCode = 1;
    }
  }
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(`\n${machine}; ${await stage.baseline.describe()}.\n\n${formatTable(results)}`);
});
