import { readFileSync } from 'node:fs';
import { Injectable } from '@nestjs/common';
import { MIB } from '../text.js';
import { cgroupsOf } from './cgroup.js';
import { killGauge, memoryGauges, type Memory } from './memory.js';
import { hostGauge, shareGauge } from './processors.js';

const RESERVE = { share: 1 / 20, leastBytes: 128 * MIB };
const READING_LASTS_MS = 10;

/** Free memory, in units of the reserve that a worker keeps clear of the kernel's killer. */
export const Reserves = { critical: 1, tight: 1.5, ample: 2 } as const;

/** What this machine has free at the moment. The kernel answers in microseconds, so it is asked directly. */
@Injectable()
export class Headroom {
  private readonly memories = memoryGauges(cgroupsOf('memory'));
  private readonly killed = killGauge(cgroupsOf('memory'));
  private readonly processors = [hostGauge(), shareGauge(cgroupsOf('cpu'), cgroupsOf('cpuacct'))];
  private readings: Memory[] = [];
  private readAt = -Infinity;
  private starting = 0;

  get freeBytes(): number {
    return Math.min(...this.read().map(({ freeBytes }) => freeBytes));
  }

  /** See `Reserves`. */
  get freeReserves(): number {
    const reserveOf = (totalBytes: number): number =>
      Math.max(totalBytes * RESERVE.share, RESERVE.leastBytes);
    return Math.min(...this.read().map(({ totalBytes, freeBytes }) => freeBytes / reserveOf(totalBytes)));
  }

  /** Rises whenever the kernel kills a process for lack of memory. It does not tell which. */
  get kills(): number {
    return this.killed();
  }

  get hasIdleProcessor(): boolean {
    return this.processors.every((gauge) => gauge(this.starting));
  }

  /** Counts work as wanting a processor while it is being started, before the kernel knows of it. */
  async whileStarting<T>(start: Promise<T>): Promise<T> {
    this.starting++;
    return start.finally(() => this.starting--);
  }

  private read(): Memory[] {
    if (performance.now() - this.readAt > READING_LASTS_MS)
      [this.readings, this.readAt] = [this.memories.map((gauge) => gauge()), performance.now()];
    return this.readings;
  }
}

/** How many files and sockets this process may have open. */
export const descriptorLimit = (): number =>
  Number(/^Max open files\s+(\d+)/m.exec(readFileSync('/proc/self/limits', 'latin1'))?.[1] ?? Infinity);
