import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, Option } from '@commander-js/extra-typings';
import { unlessAborted } from '../src/platform/abort.js';
import { check } from './check.js';
import { Cluster } from './cluster.js';
import { FAULTS } from './faults.js';
import { copyOfPawl, GUARDS } from './guards.js';
import { Random } from './random.js';
import { printFigures, printVerdicts } from './report.js';
import { Storm } from './storm.js';

const FULL = { laps: 3, runsPerFault: 100, workerTimeoutSeconds: 15, limitMinutes: 45 };
const SHORT = { laps: 1, runsPerFault: 24, workerTimeoutSeconds: 5, limitMinutes: 20 };

const { short, seed, without } = new Command('npm run chaos --')
  .description('Break a cluster on loopback while it is under load, and then check its history.')
  .option('--short', 'each fault once amid 24 runs, in place of three times amid 100')
  .option('--seed <text>', 'decides the order of the faults, and what each run does', '1')
  .addOption(
    new Option('--without <guard>', 'take a guard out, and succeed only if the checker notices').choices(
      Object.keys(GUARDS),
    ),
  )
  .parse()
  .opts();

const form = short ? SHORT : FULL;
const guard = GUARDS[without ?? ''];
const folder = await mkdtemp(join(tmpdir(), 'pawl-chaos-'));
const cluster = new Cluster(folder, form.workerTimeoutSeconds);

const halt = new AbortController();
setTimeout(
  () => halt.abort(new Error(`It ran past ${form.limitMinutes} minutes.`)),
  form.limitMinutes * 60_000,
);
for (const name of ['SIGINT', 'SIGTERM'])
  process.once(name, () => halt.abort(new Error('It was interrupted.')));

process.on('unhandledRejection', (error) => halt.abort(error));

async function passes(): Promise<boolean> {
  await cluster.start(await copyOfPawl(join(folder, 'program'), guard));
  const storm = new Storm(cluster, new Random(seed), halt.signal);
  const history = await storm.rage({ ...form, faults: guard?.shownBy ?? Object.keys(FAULTS) });
  await writeFile(join(folder, 'history.json'), JSON.stringify(history));
  console.log(`\nSeed ${seed}, ${Math.round(process.uptime())} s${guard ? `, without ${without}` : ''}`);
  await printFigures(cluster, history, await storm.takeoverSeconds());
  const verdicts = check(history);
  printVerdicts(verdicts);
  const broken = verdicts.filter(([, violations]) => violations.length > 0).map(([claim]) => claim);
  return guard ? broken.includes(guard.protects) : broken.length === 0;
}

const passed = await unlessAborted(halt.signal, passes()).catch((error: unknown) => console.error(error));
halt.abort();
await cluster.stop();
if (guard && passed !== undefined)
  console.log(`The checker ${passed ? 'noticed' : 'DID NOT notice'} the missing guard.`);
if (passed) await rm(folder, { recursive: true });
else console.error(`The logs, the database and the history are in ${folder}`);
process.exit(passed ? 0 : 1);
