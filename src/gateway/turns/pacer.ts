import { setTimeout as delay, setImmediate as nextTick } from 'node:timers/promises';
import type { RunningGuest } from '../../sandbox/index.js';
import type { Seat } from './seat.js';

/** How long a guest may work on one answer before it gets the next all the same. */
const MAX_WAIT_MS = { brief: 200, live: 2000, replay: 10_000 };
/** The same for a guest that has not rested since, such as one with a thread that computes. */
const RESTLESS_WAIT_MS = 5;
/** On a busy machine a guest may not have run at all by then. It is waited for until it has had this much of a processor. */
const FAIR_CHANCE = { processorMs: 50, withinMs: 20_000 };

/** Lets a guest finish with one answer before it gets the next. Otherwise its scheduler would decide their order. */
export class Pacer {
  guest?: RunningGuest;
  given = 0;
  private latest?: Seat;
  private isSettled = false;
  private isRestless = false;
  /** When the guest got an answer that it may still be working on. */
  private answeredAt = -Infinity;

  constructor(private readonly signal: AbortSignal) {}

  noteGiven(seat: Seat): void {
    this.given++;
    this.latest = seat;
    if (!seat.from.timer) this.answeredAt = performance.now();
    this.isSettled = false;
  }

  /**
   * A call that arrived after the latest answer comes after it anyway, so calls one after another never wait.
   * One that arrived after a timer's turn may have been on its way, and its answer could overtake that turn.
   */
  mustWait({ arrivedAfter, from }: Seat): boolean {
    return !this.isSettled && this.given > (from.timer || this.latest?.from.timer ? 0 : arrivedAfter);
  }

  /** Only a timer and an answer that race are held for long. Any other is on time, even while a thread computes. */
  waitFor({ arrivedAt, arrivedAfter, from: { timer } }: Seat): 'brief' | 'live' {
    const cameLater = timer ? arrivedAt - timer.ageMs > this.answeredAt : arrivedAfter === this.given;
    return cameLater ? 'brief' : 'live';
  }

  /** False if the guest was still at work when the time was up. */
  async settle(wait: keyof typeof MAX_WAIT_MS): Promise<boolean> {
    if (this.isSettled) return !this.isRestless;
    const isTimeUp = this.timeLimit(this.isRestless ? RESTLESS_WAIT_MS : MAX_WAIT_MS[wait]);
    await nextTick();
    let hasRested: boolean;
    while (!(hasRested = await this.isResting()) && !isTimeUp() && !this.signal.aborted) await delay(1);
    if (hasRested || wait !== 'brief') [this.isRestless, this.answeredAt] = [!hasRested, -Infinity];
    // What it sent before it came to rest is read now.
    await nextTick();
    await nextTick();
    this.isSettled = true;
    return hasRested;
  }

  async isResting(): Promise<boolean> {
    const { given } = this;
    if (this.isReceiving()) return false;
    return ((await this.guest?.isResting()) ?? true) && this.given === given;
  }

  private isReceiving(): boolean {
    return this.latest?.from.caller?.isReceiving() ?? false;
  }

  private timeLimit(ms: number): () => boolean {
    const startedAt = performance.now();
    let atFirstLook: number | null | undefined;
    return () => {
      const [waitedMs, usedMs] = [performance.now() - startedAt, this.guest?.processorMs?.() ?? null];
      atFirstLook ??= usedMs;
      const hasHardlyRun =
        usedMs !== null && usedMs - (atFirstLook ?? usedMs) < Math.min(ms, FAIR_CHANCE.processorMs);
      // One that leaves a large answer unread for now is idle by choice.
      const isStarved = hasHardlyRun && !this.isReceiving();
      return waitedMs >= (isStarved ? FAIR_CHANCE.withinMs : ms);
    };
  }
}
