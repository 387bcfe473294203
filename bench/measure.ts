import { setTimeout as delay } from 'node:timers/promises';

export const IN_FLIGHT = 8;
export const PAUSE_MS = 100;

export type Work = () => Promise<unknown>;

export async function time(work: Work): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Takes samples from each side in turn, so that whatever else the machine does falls on both. */
export async function alternate(
  count: number,
  pawl: () => Promise<number>,
  baseline: () => Promise<number>,
  pauseMs = PAUSE_MS,
): Promise<[number[], number[]]> {
  const samples: [number[], number[]] = [[], []];
  while (samples[0].length < count) {
    await delay(pauseMs);
    samples[0].push(await pawl());
    await delay(pauseMs);
    samples[1].push(await baseline());
  }
  return samples;
}

/** Keeps `IN_FLIGHT` pieces of work going while `more` holds, and returns how many were done. */
export async function saturate(work: Work, more: (started: number) => boolean): Promise<number> {
  let started = 0;
  const loop = async (): Promise<void> => {
    while (more(started)) {
      started++;
      await work();
    }
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, loop));
  return started;
}

export async function ratePerSecond(work: Work, seconds: number): Promise<number> {
  const start = performance.now();
  const done = await saturate(work, () => performance.now() - start < seconds * 1000);
  return done / ((performance.now() - start) / 1000);
}
