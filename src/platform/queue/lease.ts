import { EventEmitter, once } from 'node:events';
import { Injectable } from '@nestjs/common';

/**
 * Whether this worker can still be sure that its jobs are its own. None is taken over until the worker has been silent
 * for the whole timeout, so a clock can tell, with no question to the database. A process with no jobs always holds it.
 */
@Injectable()
export class Lease {
  // The monotonic clock stands still while a machine sleeps, and the other can be set back.
  private endsAt = { monotonic: Infinity, wall: Infinity };
  private readonly renewals = new EventEmitter().setMaxListeners(0);

  get isHeld(): boolean {
    return performance.now() < this.endsAt.monotonic && Date.now() < this.endsAt.wall;
  }

  /** `beat` shows life, and then stops the jobs that were taken over. The time counts from before it. */
  async renew(timeoutMs: number, beat: () => Promise<void>): Promise<void> {
    const endsAt = { monotonic: performance.now() + timeoutMs, wall: Date.now() + timeoutMs };
    await beat();
    this.endsAt = endsAt;
    this.renewals.emit('renewed');
  }

  /** By then, the signal of every job that was lost has fired. */
  async whenHeld(signal: AbortSignal): Promise<void> {
    while (!this.isHeld) await once(this.renewals, 'renewed', { signal });
  }
}
