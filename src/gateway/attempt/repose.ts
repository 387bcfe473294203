import { unlessAborted } from '../../platform/index.js';
import { isOnAuthorsMachine, WaitKind } from '../../runs/index.js';
import type { AttemptState, Interlude } from './attempt-state.js';

const TICK_MS = 20;
/** How long a guest has to lie still to count as waiting. That also gives it time to say that it is occupied. */
const STILL_MS = { atApprovals: 50, otherwise: 100 };
/** A sandbox is kept for a wait that may be short, and the longer the more a replay would cost. */
const LINGER_MS = { least: 1000, perCall: 2, most: 10_000 };
/** Of one attempt, in all. */
export const MAX_LINGER_MS = 600_000;
/** How long timers and subprocesses keep a waiting run up, and any other work one that needs approval. It may be a heartbeat. */
const PATIENCE_MS = 30_000;

export interface Waiting {
  kind: WaitKind;
  /** By `performance.now()`. */
  since: number;
  dueAt: number;
}

interface Watched {
  /** Null once no call waits. Those that are about to be answered are left out. */
  waiting(): Waiting[] | null;
  suspend(): void;
}

/** Notices when all of an attempt is waiting. It then stops the run's clock, lends out its place, and soon suspends it. */
export class Repose {
  private timer?: NodeJS.Timeout;
  private lastCallAt = 0;
  private callsSeen = 0;
  private stillSince?: number;
  private lingeredMs = 0;
  private interlude?: Interlude | null;
  private rising?: Promise<void>;

  constructor(
    private readonly state: AttemptState,
    private readonly watched: Watched,
  ) {}

  /** Call it when a wait has begun. */
  watch(): void {
    if (isOnAuthorsMachine(this.state.run)) return;
    this.lastCallAt = performance.now();
    this.lookIn(1);
  }

  /** Resolves when the run has its place again. If that takes long, it is suspended, and waits in the queue. */
  rise(): Promise<void> {
    return (this.rising ??= this.takeBackPlace().finally(() => (this.rising = undefined)));
  }

  close(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.interlude?.drop();
  }

  private lookIn(ms: number): void {
    clearTimeout(this.timer);
    if (!this.state.lifetime.stopSignal.aborted) this.timer = setTimeout(() => void this.look(), ms);
  }

  private async look(): Promise<void> {
    const { lifetime, turns, clock, ledger } = this.state;
    const { timer } = this;
    const isAtRest = await turns.isAtRest();
    // The answer may have been long in coming.
    if (this.timer !== timer || lifetime.stopSignal.aborted) return;
    const waiting = this.watched.waiting();
    if (!waiting) return void this.rise();
    this.lookIn(TICK_MS);
    if (this.rising) return;
    const now = performance.now();
    if (waiting.some(({ kind, since }) => kind === WaitKind.APPROVAL && now - since > PATIENCE_MS))
      return this.watched.suspend();
    const hasCallsOut = waiting.length < lifetime.load;
    // A quick call may come and go between two looks.
    if (hasCallsOut || ledger.calls > this.callsSeen) [this.lastCallAt, this.callsSeen] = [now, ledger.calls];
    const isPatient = now - this.lastCallAt < PATIENCE_MS;
    // At an approval the agent's timers may be deadlines on that very call, which a wait must not use up.
    const isAtApprovals = waiting.every(({ kind }) => kind === WaitKind.APPROVAL);
    const isOccupied = isPatient && !isAtApprovals && turns.isOccupied;
    if (hasCallsOut || waiting.length === 0 || isOccupied || !isAtRest) return void this.rise();
    clock.pause();
    this.stillSince ??= now;
    const stillMs = now - this.stillSince;
    if (!isPatient || this.lingeredMs + stillMs > MAX_LINGER_MS) return this.watched.suspend();
    if (stillMs < TICK_MS || this.mayLinger(waiting, this.stillSince, now)) return;
    if (stillMs >= (isAtApprovals ? STILL_MS.atApprovals : STILL_MS.otherwise)) this.watched.suspend();
  }

  private mayLinger(waiting: Waiting[], stillSince: number, now: number): boolean {
    const { ledger, services, stepAside } = this.state;
    const until = stillSince + Math.min(LINGER_MS.least + LINGER_MS.perCall * ledger.calls, LINGER_MS.most);
    const mayEndSoon = ({ kind, dueAt }: Waiting): boolean =>
      kind === WaitKind.SIGNAL || kind === WaitKind.CHILD || (kind === WaitKind.SLEEP && dueAt <= until);
    if (now > until + TICK_MS || !waiting.some(mayEndSoon)) return false;
    if (services.isDraining()) return false;
    return (this.interlude ??= stepAside()) !== null;
  }

  private async takeBackPlace(): Promise<void> {
    const { lifetime, clock } = this.state;
    if (this.interlude) {
      const timer = setTimeout(() => this.watched.suspend(), LINGER_MS.most);
      await unlessAborted(lifetime.stopSignal, this.interlude.end()).catch(
        () => lifetime.stopSignal.aborted || lifetime.handOver(),
      );
      clearTimeout(timer);
    }
    if (lifetime.stopSignal.aborted) return;
    if (this.stillSince !== undefined) this.lingeredMs += performance.now() - this.stillSince;
    this.interlude = this.stillSince = undefined;
    clock.resume();
  }
}
