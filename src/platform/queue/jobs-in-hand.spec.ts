import { setImmediate as settled } from 'node:timers/promises';
import { JobsInHand } from './jobs-in-hand.js';
import type { Held } from './tries.js';

it('gives a slot that was lent back before any new job has it, and never has two jobs in one', async () => {
  const lane = { name: 'runs', slots: 1 };
  const tries: (Held & { end: () => void })[] = [];
  const make = (held: Held) => new Promise<void>((end) => tries.push({ ...held, end }));
  const jobs = new JobsInHand(
    { take: () => ({ failures: 0 }) } as any,
    { make } as any,
    {} as any,
    () => undefined,
  );
  const accept = (id: string) => jobs.accept({ lane } as any, { id } as any, true);

  await accept('lender');
  let isBack = false;
  const work = settled().then(() => settled());
  void tries[0]!.withoutSlot(work).then(() => (isBack = true));
  expect(jobs.hasRoom(lane)).toBe(true);
  await accept('borrower');
  await work.then(() => settled());
  expect(isBack).toBe(false);

  tries[1]!.end();
  await settled();
  expect([isBack, jobs.hasRoom(lane)]).toEqual([true, false]);
});
