import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { saturate } from '../measure.js';
import type { Pawl } from '../pawl.js';
import type { Result, Row } from '../report.js';
import { PYTHON_PRINTS, WORKLOADS } from '../workloads.js';

const WARM_MIB = 256;
const IDLE_SECONDS = 3;

/** A process may end between being listed and being read. */
function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

const megabytes = (pid: string, field: 'Rss' | 'Pss'): number =>
  (Number(new RegExp(`^${field}: +(\\d+)`, 'm').exec(readProc(`${pid}/smaps_rollup`))?.[1] ?? 0) * 1024) /
  1e6;

const serverMegabytes = ({ child }: Pawl): number => megabytes(`${child.pid}`, 'Rss');

/** Everything below the server's bubblewrap processes, with shared pages counted once. */
function sandboxMegabytes({ child }: Pawl): number {
  const processes = readdirSync('/proc').flatMap((name) => {
    const [, pid, command, parent] = /^(\d+) \((.*)\) . (\d+)/.exec(readProc(`${name}/stat`)) ?? [];
    return pid ? [{ pid, command, parent }] : [];
  });
  const found = processes.filter(({ parent, command }) => parent === `${child.pid}` && command === 'bwrap');
  for (const { pid } of found) found.push(...processes.filter(({ parent }) => parent === pid));
  // A warm sandbox's process 1 has no memory but its keeper's.
  const counted = found.filter(
    ({ pid, command }) => command === 'bwrap' || !/^NSpid:.*\t1$/m.test(readProc(`${pid}/status`)),
  );
  return counted.reduce((sum, { pid }) => sum + megabytes(pid, 'Pss'), 0);
}

const atMost = (work: string, used: number, limit: number): Result => ({
  work,
  pawl: `${used.toFixed(0)} MB`,
  baseline: '',
  ratio: '',
  target: `at most ${limit.toFixed(0)} MB`,
  met: used <= limit,
});

const memory: Row = {
  name: 'memory',
  measure: ({ withOwnPawl }) =>
    withOwnPawl({ PAWL_WARM_MIB: `${WARM_MIB}`, PAWL_WARM_IDLE_SECONDS: `${IDLE_SECONDS}` }, async (pawl) => {
      await delay(IDLE_SECONDS * 1000);
      const idle = serverMegabytes(pawl);
      for (const workload of WORKLOADS) await pawl.agentFor(workload);
      let warm = 0;
      for (const workload of WORKLOADS) {
        const agent = await pawl.agentFor(workload);
        await saturate(
          () => pawl.runChecked(agent, workload),
          (started) => started < 24,
        );
        await delay(700);
        warm = Math.max(warm, sandboxMegabytes(pawl));
      }
      await delay((IDLE_SECONDS + 1) * 1000);
      return [
        atMost('Memory: the idle server', idle, 250),
        atMost(
          `Memory: warm sandboxes after bursts, capped at ${WARM_MIB} MiB`,
          warm,
          (WARM_MIB * 2 ** 20) / 1e6,
        ),
        atMost('Memory: warm sandboxes once idle', sandboxMegabytes(pawl), 0),
      ];
    }),
};

/** Garbage makes the resident size saw up and down, so each fifth of the runs is judged by its lowest reading. */
const soak: Row = {
  name: 'soak',
  onRequest: true,
  async measure({ pawl, scaled }) {
    const agent = await pawl.agentFor(PYTHON_PRINTS);
    const readings: number[] = [];
    const batch = scaled(500);
    while (readings.length < 100) {
      await saturate(
        () => pawl.runChecked(agent, PYTHON_PRINTS),
        (started) => started < batch,
      );
      readings.push(serverMegabytes(pawl) + sandboxMegabytes(pawl));
    }
    const [early, late] = [Math.min(...readings.slice(20, 40)), Math.min(...readings.slice(80))];
    const work = `Memory: server and sandboxes after ${batch * 100} runs, against 1.05x that after ${batch * 40}`;
    return [atMost(work, late, early * 1.05)];
  },
};

export const memoryRows: Row[] = [memory, soak];
