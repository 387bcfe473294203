import type { Keyring } from '../../access/index.js';
import type { HttpClient } from '../../platform/http/index.js';
import { DomainError } from '../../platform/index.js';
import type { StoredBlob } from '../../platform/storage/index.js';
import type { Hydrated } from '../../projects/index.js';
import {
  EntryType,
  isOnAuthorsMachine,
  OvertakenError,
  RunStatus,
  type ChainedEntry,
  type ClaimedRun,
  type Draft,
  type Effect,
  type FamilyBudgets,
  type Happening,
  type JournalBlobs,
  type Journals,
  type JournalWriter,
  type RunFiles,
  type Seen,
  type Standing,
  type Waits,
} from '../../runs/index.js';
import type { RenewToken } from '../auth/issuer.js';
import { CallError } from '../call.js';
import type { GatewaySettings } from '../gateway.settings.js';
import type { Members } from '../members/member.js';
import { Divergence, explainDivergence } from '../replay/divergence.js';
import { Recording } from '../replay/recording.js';
import { Replay } from '../replay/replay.js';
import { ReplayedLog } from '../replay/replayed-log.js';
import { Tape } from '../replay/tape.js';
import type { Credentials } from '../secrets/credentials.js';
import type { Spool } from '../tools/spool.js';
import { Turns } from '../turns/turns.js';
import { Clock } from './clock.js';
import { Ledger, type Use } from './ledger.js';
import { Lifetime, Stopped } from './lifetime.js';
import { WaitingRoom } from './waiting-room.js';

/** A larger answer counts against the memory for answers until it is written. */
const LAGGING_BODY_BYTES = 64 * 1024;

/** A time in which a run keeps its sandbox, while others have its slot and its turn. */
export interface Interlude {
  /** Resolves when it has them again. */
  end(): Promise<void>;
  /** For an attempt that is over. */
  drop(): void;
}

/** A run that this worker has claimed, for one attempt. */
export interface Assignment {
  run: ClaimedRun;
  /** Fires when the run is cancelled or taken over, or the worker is stopping. */
  signal: AbortSignal;
  log: (output: Buffer | string) => void;
  /** Null when the worker has no room for another idle sandbox. */
  stepAside: () => Interlude | null;
}

/** What came before this attempt. */
export interface Past {
  entries: ChainedEntry[];
  log: string;
  usedMs: number;
  relatives: Use;
}

export interface Services {
  settings: GatewaySettings;
  http: HttpClient;
  journals: Journals;
  blobs: JournalBlobs;
  keyring: Keyring;
  budgets: FamilyBudgets;
  waits: Waits;
  /** Returns the function that stops watching for settled waits. */
  watchNews(wake: () => void): () => void;
  members: Members;
  files: Pick<RunFiles, 'find' | 'read'>;
  isDraining(): boolean;
  standing(): Promise<Standing | null>;
  credentials(): Promise<Credentials>;
  renewToken: RenewToken;
}

/** What all the calls and steps of one attempt share. */
export class AttemptState {
  readonly run: ClaimedRun;
  readonly lifetime: Lifetime;
  readonly room: WaitingRoom;
  readonly recording: Recording;
  readonly replay: Replay;
  readonly tape: Tape;
  readonly turns: Turns;
  readonly ledger: Ledger;
  readonly clock: Clock;
  readonly log: ReplayedLog;
  readonly stepAside: Assignment['stepAside'];
  /** As of the latest commit or `refresh`. Null before the first. */
  revoked: readonly string[] | null = null;
  /** It has made an entry, so the next attempt would begin further on. */
  hasAdvanced = false;
  private readonly journal: JournalWriter;

  constructor(
    { run, signal, log, stepAside }: Assignment,
    readonly snapshot: Hydrated | null,
    readonly past: Past,
    readonly services: Services,
  ) {
    const { settings, journals, keyring } = services;
    const patienceMs = settings.replayPatienceSeconds * 1000;
    this.run = run;
    this.stepAside = stepAside;
    this.lifetime = new Lifetime(signal);
    this.room = new WaitingRoom(this.lifetime.stopSignal);
    this.recording = new Recording(past.entries);
    this.replay = new Replay(this.recording, this.room, patienceMs);
    this.tape = new Tape(run, this.recording.seen, keyring);
    this.turns = new Turns(this.recording, patienceMs, () => this.noteNews());
    this.lifetime.stopSignal.addEventListener('abort', () => this.turns.close(this.lifetime.stop()));
    this.ledger = new Ledger(this.recording, past.relatives, settings);
    this.clock = new Clock(past.usedMs, past.entries.length > 0, (message) => {
      if (isOnAuthorsMachine(run)) return;
      this.lifetime.fail('TIMEOUT', message);
      this.lifetime.cut();
    });
    this.log = new ReplayedLog(past.log, log);
    const fence = { id: run.id, attempt: run.attempt, status: RunStatus.RUNNING };
    const usedMs = (): number => (this.lifetime.stalled ? 0 : this.clock.usedMs);
    const onAbridged = (bytes: number): void => this.ledger.countBytes(-bytes);
    this.journal = journals.writerAfter(past.entries, fence, {
      usedMs,
      onAbridged,
      persist: this.lifetime.persist,
    });
  }

  /** Commits an entry, if this attempt still holds the run. */
  async record(given: Happening, body: Buffer): Promise<void> {
    await this.append(this.draft(given, body));
  }

  /**
   * The same for a call that changes nothing and costs nothing. Its intent is committed before it is sent, but neither
   * entry waits for the disk, and the agent does not wait for the result's. Whatever it does next is journaled after them.
   */
  async recordRead(given: Happening, body: Buffer): Promise<void> {
    const committed = this.append({ ...this.draft(given, body), isRead: true });
    if (given.type === EntryType.RESULT && body.length <= LAGGING_BODY_BYTES)
      committed.catch((error: unknown) => this.explain(error));
    else await committed;
  }

  /** Call it before the attempt's ending is stored, which may rest on reads. */
  async flush(): Promise<void> {
    await this.journal.flush().catch((error: unknown) => this.explain(error));
  }

  /** Keeps what the guest saw after its last call. */
  async storeEpilogue(): Promise<void> {
    const seen = this.takeSeen();
    const hasTimers = seen?.order?.[1].some(({ who }) => typeof who === 'string');
    if (seen?.notes || (seen && hasTimers)) await this.services.journals.storeEpilogue(this.run, seen);
  }

  async append(draft: Draft): Promise<void> {
    this.learn(await this.journal.append(draft));
  }

  /** Commits an effect and its entries together, if this attempt still holds the run. */
  async commit(effect: Effect): Promise<void> {
    this.learn(await this.journal.commit(effect));
  }

  isLastEffect(effect: Effect): boolean {
    return this.journal.isLast(effect);
  }

  /** An entry for `commit`. Any but a result takes what the guest has seen, so hand it in before the next is made. */
  draft(given: Happening, body: Buffer): Draft {
    const happening = given.type === EntryType.RESULT ? given : this.withSeen(given);
    this.clock.goLive();
    this.hasAdvanced = true;
    this.ledger.countBytes(body.length + JSON.stringify(happening.detail).length);
    return { happening, body };
  }

  /** Stores a body that is too large for the database, for an entry to name. */
  keep(body: Spool): Promise<StoredBlob> {
    this.ledger.countBytes(body.length);
    return this.lifetime.persist(() => this.services.blobs.put(this.run.id, body));
  }

  /** Reads what is revoked by now. */
  async refresh(): Promise<readonly string[]> {
    return this.learn(await this.services.standing());
  }

  /** Call it just before the agent hears something that no earlier attempt did. */
  noteNews(): void {
    const { replay, tape } = this;
    if (replay.endIfDone()) {
      this.log.endReplay();
      tape.endReplay(this.turns.playedUntilMs);
    } else if (replay.hasDiverged) tape.rekey();
  }

  /** Ends the run, with what differed. */
  async failFor(divergence: Divergence): Promise<Stopped> {
    const message = await explainDivergence(divergence, (entry) => this.services.journals.bodyOf(entry));
    return this.lifetime.fail('REPLAY_DIVERGED', message);
  }

  /** Does a call's or a step's work. A `CallError` is the agent's to handle, and any other fault ends the attempt. */
  async guard<T>(work: () => Promise<T>): Promise<T> {
    const { lifetime } = this;
    if (lifetime.doomed || lifetime.stopSignal.aborted) throw lifetime.stop();
    try {
      return await lifetime.track(
        work().catch(async (error: unknown) => Promise.reject(await this.explain(error))),
      );
    } finally {
      // An attempt that was stopped meanwhile must not act on the answer.
      lifetime.stopSignal.throwIfAborted();
    }
  }

  /** For work that no call waits for. The attempt does, and a fault ends it. */
  watchOver(work: Promise<void>): Promise<unknown> {
    return this.lifetime.track(work.catch((error: unknown) => this.explain(error)));
  }

  /** Whatever the guest does may rest on anything that it has seen, so that is journaled with it. */
  private withSeen(happening: Happening): Happening {
    if ('call' in happening.detail) this.turns.noteAsked(happening.detail.call);
    const seen = this.takeSeen();
    return seen ? ({ ...happening, detail: { ...happening.detail, seen } } as Happening) : happening;
  }

  private takeSeen(): Seen | null {
    const seen = { ...this.tape.takeUnsaved(), ...this.turns.takeUnsaved() };
    return seen.notes || seen.order ? seen : null;
  }

  /** Replies can come out of order, but a run's revocations only grow. */
  private learn(standing: Standing | null): readonly string[] {
    if (!standing || standing.cancelRequested) throw this.lifetime.abandon();
    if (!this.revoked || standing.revoked.length > this.revoked.length) this.revoked = standing.revoked;
    return this.revoked;
  }

  /** Ends the attempt in the way that fits a fault, unless it is the agent's to handle. */
  explain(error: unknown): Error | Promise<Error> {
    if (error instanceof CallError || error instanceof Stopped) return error;
    if (error instanceof Divergence) return this.failFor(error);
    if (error instanceof OvertakenError) return this.lifetime.abandon();
    if (error instanceof DomainError) return this.lifetime.fail('PLATFORM_ERROR', error.message);
    return this.lifetime.crash(error);
  }
}
