import { setMaxListeners } from 'node:events';
import { failed, RunStatus, type Ending, type NewApproval } from '../../runs/index.js';

/** Calls that need approval often come together. This long after the first, the run is stopped. */
const GATHER_MS = 50;
/** How long calls that are out get to finish once the agent has ended. */
const LINGER_MS = 2000;

/** Why the gateway has stopped an attempt's work. Whoever catches it lets it pass. */
export class Stopped extends Error {}

/** Ends an attempt in two moves: the agent is stopped first, and then the calls that are still out are cut. */
export class Lifetime {
  private readonly stopping = new AbortController();
  private readonly cutting = new AbortController();
  readonly stopSignal: AbortSignal = this.stopping.signal;
  readonly cutSignal: AbortSignal = this.cutting.signal;

  private readonly approvals: NewApproval[] = [];
  private readonly pending = new Set<Promise<unknown>>();
  private readonly timers: NodeJS.Timeout[] = [];
  private ending?: Ending;
  private fault?: { error: unknown };

  /** `outer` fires when the run is cancelled or taken over, or the worker is stopping. */
  constructor(private readonly outer: AbortSignal) {
    setMaxListeners(0, this.stopSignal, this.cutSignal);
    outer.addEventListener('abort', this.cut);
    if (outer.aborted) this.cut();
  }

  /** The run will fail, whatever it does next. */
  get doomed(): boolean {
    return this.ending !== undefined;
  }

  private get suspending(): boolean {
    return this.approvals.length > 0 && !this.doomed;
  }

  readonly stop = (): Stopped => {
    if (!this.stopSignal.aborted) this.stopping.abort(new Stopped('The gateway has stopped this attempt.'));
    return this.stopSignal.reason as Stopped;
  };

  readonly cut = (): void => {
    const reason = this.stop();
    this.cutting.abort(reason);
  };

  /** The first failure is the run's. */
  fail(code: string, message: string): Stopped {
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
    this.cut();
    return this.stop();
  }

  /** A fault of Pawl's own. The attempt is given up, and the next one replays. */
  crash(error: unknown): Stopped {
    this.fault ??= { error };
    return this.stop();
  }

  suspendFor(approval: NewApproval): void {
    if (this.approvals.push(approval) === 1) this.timers.push(setTimeout(this.stop, GATHER_MS));
  }

  /** `close` waits for it. */
  track<T>(work: Promise<T>): Promise<T> {
    this.pending.add(work);
    return work.finally(() => this.pending.delete(work));
  }

  /** Waits until every call is recorded. A run that is suspending gives its calls all the time that it has. */
  async close(): Promise<void> {
    if (this.pending.size > 0) {
      this.stop();
      if (!this.suspending) this.timers.push(setTimeout(this.cut, LINGER_MS));
      await Promise.allSettled(this.pending);
    }
    for (const timer of this.timers) clearTimeout(timer);
    this.outer.removeEventListener('abort', this.cut);
  }

  /** After `close`: how the gateway has ended the attempt. Null when the agent's own ending stands. */
  verdict(): Ending | null {
    if (this.fault) throw this.fault.error;
    if (this.ending) return this.ending;
    return this.suspending ? { status: RunStatus.SUSPENDED, approvals: this.approvals } : null;
  }
}
