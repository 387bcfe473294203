import { existsSync, readFileSync } from 'node:fs';
import { freemem, totalmem } from 'node:os';
import type { Cgroup } from './cgroup.js';

const MACHINE_EVENTS = '/proc/vmstat';
const KILLS = /^oom_kill (\d+)/m;

export interface Memory {
  totalBytes: number;
  /** What can be had without swapping. Files in the kernel's cache count as free. */
  freeBytes: number;
}

/** The machine's memory, and that of each cgroup which holds this process to less, as a container's does. */
export function memoryGauges(cgroups: Cgroup[]): (() => Memory)[] {
  return [
    () => ({ totalBytes: totalmem(), freeBytes: freemem() }),
    ...cgroups.filter((cgroup) => limitOf(cgroup) < totalmem()).map((cgroup) => () => memoryOf(cgroup)),
  ];
}

/** Counts the processes that the kernel has killed for lack of memory: in this one's cgroup, or else on the machine. */
export function killGauge([own]: Cgroup[]): () => number {
  const sources = [
    () => own?.('memory.events') ?? '',
    () => own?.('memory.oom_control') ?? '',
    () => (existsSync(MACHINE_EVENTS) ? readFileSync(MACHINE_EVENTS, 'latin1') : ''),
  ];
  const read = sources.find((each) => KILLS.test(each()));
  return () => Number(KILLS.exec(read?.() ?? '')?.[1] ?? 0);
}

const limitOf = (read: Cgroup): number =>
  Number(read('memory.max') || read('memory.limit_in_bytes')) || totalmem();

/** Node's own `availableMemory` counts the cache as used, so that an idle container soon looks full. */
function memoryOf(read: Cgroup): Memory {
  const stat = read('memory.stat');
  const cache = stat.includes('total_') ? /^total_(?:in)?active_file (\d+)/gm : /^(?:in)?active_file (\d+)/gm;
  const cachedBytes = [...stat.matchAll(cache)].reduce((sum, [, bytes]) => sum + Number(bytes), 0);
  const usedBytes = Number(read('memory.current') || read('memory.usage_in_bytes')) - cachedBytes;
  const totalBytes = limitOf(read);
  return { totalBytes, freeBytes: totalBytes - usedBytes };
}
