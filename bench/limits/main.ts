import { readFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import pg from 'pg';
import { PrivatePostgres } from '../../src/server/private-postgres.js';
import { Pawl } from '../pawl.js';
import { CASES, type Case } from './cases.js';
import { index } from './outside.js';

const HEAP = '--max-old-space-size=384';
const COLUMNS = ['What', 'A tenth', 'At the limit', 'Just past it', 'Worst delay', 'Peak memory'];

const format = (ms: number): string => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);

/** The event loop's longest delay since the last reading. */
async function worstDelayMs({ admin }: Pawl): Promise<number> {
  await delay(50);
  const answer = await fetch(`${admin.url}/metrics`, { headers: { authorization: `Bearer ${admin.key}` } });
  return 1000 * Number(/^nodejs_eventloop_lag_max_seconds (.*)/m.exec(await answer.text())?.[1]);
}

async function measure(pawl: Pawl, { title, sizes, prepare }: Case): Promise<string[]> {
  const cells = [title];
  let worst = 0;
  await (
    await prepare(pawl, 1)
  )();
  for (const [column, size] of sizes.entries()) {
    if (size === null) {
      cells.push('');
      continue;
    }
    const work = await prepare(pawl, size);
    await worstDelayMs(pawl);
    const start = performance.now();
    const refusal = await work();
    const time = format(performance.now() - start);
    if (!refusal === (column === 2)) throw new Error(`${title}, at ${size}: ${refusal ?? 'not refused'}`);
    cells.push(refusal ? `${time}, \`${refusal}\`` : time);
    worst = Math.max(worst, await worstDelayMs(pawl));
  }
  const [, peakKib] = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pawl.child.pid}/status`, 'utf8')) ?? [];
  return [...cells, format(worst), `${Math.round(Number(peakKib) / 1024)} MiB`];
}

const names = process.argv.slice(2);
const folder = await mkdtemp(join(tmpdir(), 'pawl-limits-'));
process.env.TEST_FOLDER = folder;
const postgres = await PrivatePostgres.start(join(folder, 'postgres'));
const database = new pg.Client(postgres.url());
try {
  await database.connect();
  for (const row of [COLUMNS, COLUMNS.map(() => '---')]) console.log(`| ${row.join(' | ')} |`);
  for (const [name, each] of Object.entries(CASES)) {
    if (names.length > 0 && !names.includes(name)) continue;
    await database.query(`create database "${name}"`);
    const pawl = await Pawl.start(postgres.url(name), {
      ...index.variables(),
      ...each.variables,
      NODE_OPTIONS: HEAP,
      PAWL_DRAIN_SECONDS: '1',
      PAWL_LOG_LEVEL: 'error',
    });
    console.log(`| ${(await measure(pawl, each).finally(() => pawl.stop())).join(' | ')} |`);
  }
} finally {
  await database.end();
  await postgres.stop();
  await rm(folder, { recursive: true, force: true });
}
