import { setTimeout as delay, setImmediate as nextTick } from 'node:timers/promises';
import type { RunningGuest } from '../../sandbox/index.js';
import type { Seat } from './seat.js';

/** How long a guest may work on one answer before it gets the next all the same. */
const MAX_WAIT_MS = { live: 2000, replay: 10_000 };
/** The same for a guest that has not rested since, such as one with a thread that computes. */
const RESTLESS_WAIT_MS = 5;

/** Lets a guest finish with one answer before it gets the next. Otherwise its scheduler would decide their order. */
export class Pacer {
  guest?: RunningGuest;
  given = 0;
  /** The guest was still at work when it was last waited for. */
  isRestless = false;
  private latest?: Seat;
  private isSettled = false;

  constructor(private readonly signal: AbortSignal) {}

  noteGiven(seat: Seat): void {
    this.given++;
    this.latest = seat;
    this.isSettled = false;
  }

  /** A call that was made after the latest turn comes after it anyway, so calls one after another never wait. */
  mustWait({ arrivedAfter, from }: Seat): boolean {
    return !this.isSettled && this.given > (from.timer ? 0 : arrivedAfter);
  }

  async settle(phase: keyof typeof MAX_WAIT_MS): Promise<void> {
    if (this.isSettled) return;
    const deadline = performance.now() + (this.isRestless ? RESTLESS_WAIT_MS : MAX_WAIT_MS[phase]);
    await nextTick();
    while ((this.isRestless = !this.isResting()) && performance.now() < deadline && !this.signal.aborted)
      await delay(1);
    // What it sent before it came to rest is read now.
    await nextTick();
    await nextTick();
    this.isSettled = true;
  }

  isResting(): boolean {
    return !this.latest?.from.caller?.isReceiving() && (this.guest?.isResting() ?? true);
  }
}
