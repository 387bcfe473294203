import { readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import type { Cgroup } from './cgroup.js';

/** The kernel's usual period for a quota. */
const WINDOW_MS = 100;
const BUSY_SHARE = 0.9;

/** Whether a processor is idle, although so many more threads are about to want one. */
export type ProcessorGauge = (coming: number) => boolean;

export function hostGauge(): ProcessorGauge {
  const count = cpus().length;
  // The thread that asks is among those that can run.
  const runnable = (): number => Number(/(\d+)\//.exec(readFileSync('/proc/loadavg', 'latin1'))?.[1]) - 1;
  return (coming) => runnable() + coming < count;
}

/**
 * For a process that may use only some of its host's processors, as in a container, where the host looks idle however
 * busy it is. It says yes at most once in a window, so that what was then started shows in the next.
 */
export function shareGauge(
  limits: Cgroup[],
  accounts: Cgroup[],
  now = () => performance.now(),
): ProcessorGauge {
  const quotas = limits.map(quotaOf);
  const allowed = Math.min(availableParallelism(), ...quotas);
  const account = accounts[Math.max(0, quotas.indexOf(allowed))];
  if (!account || allowed >= cpus().length) return () => true;
  let last = { at: now(), usedMs: usedMsOf(account) };
  return (coming) => {
    if (coming >= allowed || now() - last.at < WINDOW_MS) return false;
    const before = last;
    last = { at: now(), usedMs: usedMsOf(account) };
    return last.usedMs - before.usedMs < (last.at - before.at) * allowed * BUSY_SHARE;
  };
}

function quotaOf(read: Cgroup): number {
  const [quota, period] = (read('cpu.max') || read('cpu.cfs_quota_us') + read('cpu.cfs_period_us')).split(
    /\s/,
  );
  return Number(quota) > 0 ? Number(quota) / Number(period) : Infinity;
}

const usedMsOf = (read: Cgroup): number =>
  Number(read('cpuacct.usage')) / 1e6 || Number(/^usage_usec (\d+)/m.exec(read('cpu.stat'))?.[1] ?? 0) / 1e3;
