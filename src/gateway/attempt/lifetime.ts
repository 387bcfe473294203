import { setMaxListeners } from 'node:events';
import { isOutage, outlastOutage } from '../../platform/database/index.js';
import { HandBack } from '../../platform/queue/index.js';
import { failed, RunStatus, type Ending } from '../../runs/index.js';

/** How long calls that are out get to finish once the agent has ended. */
const LINGER_MS = 2000;
/** How long an agent is kept waiting for the database. Its own timeouts, of 5 s in httpx, must not take that for the tool. */
const STALL_MS = 4000;

/** Why the gateway has stopped an attempt's work. Whoever catches it lets it pass. */
export class Stopped extends Error {}

/**
 * Ends an attempt in three moves. It stops the agent. It leaves the run: no more requests are sent, and calls that cost
 * nothing to repeat are cut. Last it cuts the other calls, but never those of a run that is to go on.
 */
export class Lifetime {
  private readonly stopping = new AbortController();
  private readonly leaving = new AbortController();
  private readonly cutting = new AbortController();
  readonly stopSignal: AbortSignal = this.stopping.signal;
  readonly leaveSignal: AbortSignal = this.leaving.signal;
  readonly cutSignal: AbortSignal = this.cutting.signal;
  /** It was stopped by an outage of the database, whose length is not charged to the run. */
  stalled = false;

  private readonly pending = new Set<Promise<unknown>>();
  private readonly timers: NodeJS.Timeout[] = [];
  /** The calls that were waiting when the run was suspended. */
  private suspendedAt?: readonly number[];
  private ending?: Ending;
  private fault?: { error: unknown };
  private handingOver = false;
  /** Runs while the journal cannot be written. */
  private outage?: NodeJS.Timeout;

  /** `outer` fires when the run is cancelled or taken over, or the worker is stopping. */
  constructor(private readonly outer: AbortSignal) {
    setMaxListeners(0, this.stopSignal, this.leaveSignal, this.cutSignal);
    outer.addEventListener('abort', this.leave);
    if (outer.aborted) this.leave();
  }

  /** The run will fail, whatever it does next. */
  get doomed(): boolean {
    return this.ending !== undefined;
  }

  get isBusy(): boolean {
    return this.pending.size > 0;
  }

  /** How many calls and steps are being served, with those that wait. */
  get load(): number {
    return this.pending.size;
  }

  private get suspending(): boolean {
    return this.suspendedAt !== undefined && !this.doomed;
  }

  readonly stop = (): Stopped => {
    if (!this.stopSignal.aborted) this.stopping.abort(new Stopped('The gateway has stopped this attempt.'));
    return this.stopSignal.reason as Stopped;
  };

  private readonly leave = (): void => this.leaving.abort(this.stop());

  readonly cut = (): void => {
    this.cutting.abort(this.stop());
    this.leave();
  };

  /** The calls that are out settle, and then another attempt goes on from the journal. */
  handOver(): Stopped {
    this.handingOver = true;
    return this.stop();
  }

  /** Repeats a write to the journal until the database takes it. An answer that is held is never given up. */
  readonly persist = <T>(write: () => Promise<T>): Promise<T> =>
    outlastOutage(() =>
      write().catch((error: unknown) => {
        if (isOutage(error)) this.outage ??= setTimeout(this.stall, STALL_MS);
        throw error;
      }),
    ).finally(() => {
      clearTimeout(this.outage);
      this.outage = undefined;
    });

  /** The first failure is the run's. One that an outage may have caused is left for the next attempt to find. */
  fail(code: string, message: string): Stopped {
    if (this.outage || this.stalled) return this.stall();
    this.ending ??= failed(code, message);
    return this.stop();
  }

  /** Like `fail`, but the agent has a moment to hear of it. */
  failSoon(code: string, message: string, afterMs: number): void {
    if (!this.doomed) this.timers.push(setTimeout(this.stop, afterMs));
    this.ending ??= failed(code, message);
  }

  /** The run was cancelled, or has gone on elsewhere. In that case storing this ending writes nothing. */
  abandon(): Stopped {
    this.ending = { status: RunStatus.CANCELLED };
    this.leave();
    return this.stop();
  }

  /** A fault of Pawl's own. The attempt is given up, and the next one replays. */
  crash(error: unknown): Stopped {
    this.fault ??= { error };
    return this.stop();
  }

  /** For what the attempt's own work throws. After a fault the run goes on, so its calls have to settle. */
  readonly blame = (error: unknown): never => {
    if (!(error instanceof Stopped) && !this.doomed) this.crash(error);
    throw error;
  };

  /** An attempt that was stopped for another reason may have work left that does not wait, so its run goes on. */
  suspend(calls: readonly number[]): void {
    if (!this.handingOver && !this.leaveSignal.aborted) this.suspendedAt ??= calls;
    this.stop();
  }

  /** `close` waits for it. */
  track<T>(work: Promise<T>): Promise<T> {
    this.pending.add(work);
    return work.finally(() => this.pending.delete(work));
  }

  /** Waits until every call is recorded. A run that is to go on gives its calls all the time that it has. */
  async close(): Promise<void> {
    if (this.isBusy) {
      this.stop();
      this.timers.push(setTimeout(() => this.goesOn || this.cut(), LINGER_MS));
      await Promise.allSettled(this.pending);
    }
    for (const timer of this.timers) clearTimeout(timer);
    this.outer.removeEventListener('abort', this.leave);
  }

  /** After `close`: how the gateway has ended the attempt. Null when the agent's own ending stands. */
  verdict(): Ending | null {
    if (this.fault) throw this.fault.error;
    if (this.ending) return this.ending;
    if (this.suspendedAt) return { status: RunStatus.SUSPENDED, calls: this.suspendedAt };
    if (this.handingOver) throw new HandBack('The run goes on in another attempt.');
    return null;
  }

  private get goesOn(): boolean {
    return this.suspending || this.handingOver || this.fault !== undefined || this.leaveSignal.aborted;
  }

  private readonly stall = (): Stopped => {
    this.stalled = true;
    return this.handOver();
  };
}
