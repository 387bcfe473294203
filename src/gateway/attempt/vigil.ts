import { sha256 } from '../../platform/index.js';
import { WaitKind, type ChainedEntry, type NewWait, type Outcome } from '../../runs/index.js';
import type { Caller } from '../turns/seat.js';
import type { AttemptState } from './attempt-state.js';
import { Repose, type Waiting } from './repose.js';

const MAX_TIMER_MS = 2 ** 31 - 1;

/** The journal's entry for a settled wait. */
export type Heard = ChainedEntry & Outcome['happening'];

interface Awaited {
  wait: NewWait & { call: number };
  since: number;
  /** Unset until the wait has been stored. */
  dueAt?: number;
  timer?: NodeJS.Timeout;
  /** Null when its caller has given it up. */
  resolve: (outcome: Outcome | null) => void;
}

/** The waits that an attempt's calls are at. It brings them their outcomes, and suspends the run when only they are left. */
export class Vigil {
  private readonly awaited = new Map<number, Awaited>();
  private readonly repose: Repose;
  private unwatch?: () => void;
  private isReading = false;
  private hasNews = false;

  constructor(private readonly state: AttemptState) {
    this.repose = new Repose(state, {
      waiting: () =>
        this.awaited.size === 0 ? null : this.isReading ? [] : [...this.awaited.values()].flatMap(asWaiting),
      suspend: () => this.suspend(),
    });
    state.lifetime.stopSignal.addEventListener('abort', () => this.close());
  }

  /** Gives the outcome once it is journaled, or null if the caller hangs up. Throws `Stopped` if the run is suspended first. */
  async keep(wait: NewWait & { call: number }, caller?: Caller): Promise<Heard | null> {
    const { run, lifetime } = this.state;
    const outcome = await this.await(wait, caller);
    lifetime.stopSignal.throwIfAborted();
    if (!outcome) {
      await this.giveUp(wait.call);
      return null;
    }
    const { happening, body } = outcome;
    await this.state.record(happening, body);
    const place = { runId: run.id, attempt: run.attempt, position: 0, createdAt: new Date(), mac: '' };
    return { ...happening, ...place, body, bodyBytes: body.length, bodyDigest: sha256(body) };
  }

  private async await(wait: NewWait & { call: number }, caller?: Caller): Promise<Outcome | null> {
    const { lifetime, services } = this.state;
    lifetime.stopSignal.throwIfAborted();
    const awaited: Awaited = { wait, since: performance.now(), resolve: () => undefined };
    const outcome = new Promise<Outcome | null>((resolve) => (awaited.resolve = resolve));
    this.awaited.set(wait.call, awaited);
    this.unwatch ??= services.watchNews(() => void this.readNews());
    // An HTTP client that has timed out on an approval must not get to act on that.
    caller?.onHangUp(() =>
      wait.kind === WaitKind.APPROVAL ? this.suspendFor(wait.call) : this.abandon(wait),
    );
    // A replay gets here even for a caller that has hung up long since.
    if (!this.awaited.has(wait.call)) return outcome;
    const dueInMs = await this.open(wait);
    if (this.awaited.has(wait.call)) this.time(awaited, performance.now() + (dueInMs ?? Infinity));
    this.repose.watch();
    return outcome;
  }

  private open(wait: Awaited['wait']): Promise<number | null> {
    const { run, lifetime, turns, services } = this.state;
    return lifetime.persist(() => services.waits.open(run, wait, [...turns.unheard]));
  }

  /** It may have taken a signal already, which the next wait of that name is then owed. */
  private abandon({ kind, call, subject }: Awaited['wait']): void {
    this.leave(call, null);
    if (kind !== WaitKind.SIGNAL) return;
    const heir = [...this.awaited.values()].find(
      ({ wait }) => wait.kind === kind && wait.subject === subject,
    );
    if (heir)
      void this.state.watchOver(
        this.giveUp(call)
          .then(() => this.open(heir.wait))
          .then(() => undefined),
      );
  }

  private giveUp(call: number): Promise<void> {
    const { run, lifetime, services } = this.state;
    return lifetime.persist(() => services.waits.giveUp(run, call));
  }

  private time(awaited: Awaited, dueAt: number): void {
    awaited.dueAt = dueAt;
    const leftMs = dueAt - performance.now();
    if (leftMs > MAX_TIMER_MS) return;
    const ring = async (): Promise<void> => {
      await this.readNews(true);
      // This worker's clock was ahead of the database's.
      if (this.awaited.get(awaited.wait.call) === awaited) awaited.timer = setTimeout(() => void ring(), 20);
    };
    awaited.timer = setTimeout(() => void ring(), Math.ceil(leftMs));
  }

  private async readNews(isDue = false): Promise<void> {
    const { run, lifetime, services } = this.state;
    this.hasNews = true;
    if (this.isReading) return;
    this.isReading = true;
    try {
      while (this.hasNews && this.awaited.size > 0) {
        this.hasNews = false;
        const read = (): Promise<Outcome[]> =>
          lifetime.persist(() => services.waits.outcomesOf(run.id, [...this.awaited.keys()]));
        let outcomes = await read();
        if (isDue && outcomes.length === 0)
          outcomes = await lifetime.persist(() => services.waits.expire(run.id)).then(read);
        if (outcomes.length > 0) await this.repose.rise();
        for (const outcome of outcomes) this.leave(outcome.happening.detail.call, outcome);
      }
    } catch (error) {
      await this.state.explain(error);
    } finally {
      this.isReading = false;
    }
  }

  private leave(call: number, outcome: Outcome | null): void {
    const awaited = this.awaited.get(call);
    this.awaited.delete(call);
    clearTimeout(awaited?.timer);
    awaited?.resolve(outcome);
  }

  private suspendFor(call: number): void {
    if (this.awaited.has(call)) this.suspend();
  }

  private suspend(): void {
    this.state.lifetime.suspend([...this.awaited.keys()]);
  }

  private close(): void {
    // An agent cannot end, or fail, its way past an approval.
    if ([...this.awaited.values()].some(({ wait }) => wait.kind === WaitKind.APPROVAL)) this.suspend();
    for (const call of this.awaited.keys()) this.leave(call, null);
    this.unwatch?.();
    this.repose.close();
  }
}

const asWaiting = ({ wait, since, dueAt }: Awaited): Waiting[] =>
  dueAt === undefined ? [] : [{ kind: wait.kind, since, dueAt }];
