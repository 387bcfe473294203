import { LRUCache } from 'lru-cache';
import { OneAtATime } from './one-at-a-time.js';
import { withinTime } from './within-time.js';

const MAX_TRY_MS = 100;
/** A try that is over sooner costs its owner nothing. */
const QUICK_MS = 5;
/** An owner's slower tries may take a tenth of the event loop's time, and run this far ahead of that. */
const SHARE = 0.1;
const CREDIT_MS = 800;

/** For work that nearly always takes microseconds, but that a user can make take hours. */
export class LoopShare {
  private readonly paidOffAt = new LRUCache<string, number>({ max: 10_000 });
  private readonly order = new OneAtATime();

  /** Tries it `here`, which may be stopped at any point. If that is slow, it starts again `aside`. */
  async run<T>(owner: string, here: () => T, aside: () => Promise<T>): Promise<T> {
    const began = performance.now();
    const paidOffAt = Math.max(began, this.paidOffAt.get(owner) ?? 0);
    if (paidOffAt - began < CREDIT_MS) {
      const before = process.cpuUsage();
      const done = withinTime(MAX_TRY_MS, here);
      // Processor time, so that a busy machine is not held against the owner.
      const { user, system } = process.cpuUsage(before);
      const tookMs = done ? (user + system) / 1000 : MAX_TRY_MS;
      if (tookMs > QUICK_MS) this.paidOffAt.set(owner, paidOffAt + tookMs / SHARE);
      if (done) return done.result;
    }
    return this.order.run(owner, aside);
  }
}
