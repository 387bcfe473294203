import { Injectable } from '@nestjs/common';
import { Keyring, SecretsService } from '../access/index.js';
import { Database, outlastOutage, Signals } from '../platform/database/index.js';
import { HttpClient } from '../platform/http/index.js';
import { DomainError, MIB } from '../platform/index.js';
import { Queue } from '../platform/queue/index.js';
import type { Hydrated } from '../projects/index.js';
import {
  AttemptsService,
  failed,
  FamilyBudgets,
  JournalBlobs,
  Journals,
  newsSignal,
  readStanding,
  RunFiles,
  RunLogsService,
  Waits,
  type ClaimedRun,
  type Ending,
} from '../runs/index.js';
import { RunAllowance, SnapshotsService } from '../snapshots/index.js';
import { Tokens } from './auth/tokens.js';
import { GatewaySettings } from './gateway.settings.js';
import { Members } from './members/member.js';
import type { Host } from './guest/guest-link.js';
import { liveModel } from './models/live-model.js';
import type { Part, Performance } from './rehearsal/performance.js';
import { RehearsedAttempt } from './rehearsal/rehearsed-attempt.js';
import { Credentials, secretNamesOf } from './secrets/credentials.js';
import { AttemptState, type Assignment, type Past } from './attempt/attempt-state.js';
import { Attempt } from './attempt/attempt.js';
import { Stragglers } from './attempt/stragglers.js';

const FAULTS_OF_THE_SNAPSHOT = ['SNAPSHOT_UNREADABLE', 'UNSUPPORTED_FORMAT'];
const NO_PAST: Past = { entries: [], log: '', usedMs: 0, relatives: { usd: 0, ms: 0 } };

/** Holds each attempt of a run to the authority that the run was pinned to. */
@Injectable()
export class Gateway {
  constructor(
    private readonly database: Database,
    private readonly http: HttpClient,
    private readonly settings: GatewaySettings,
    private readonly allowance: RunAllowance,
    private readonly files: RunFiles,
    private readonly secrets: SecretsService,
    private readonly tokens: Tokens,
    private readonly keyring: Keyring,
    private readonly snapshots: SnapshotsService,
    private readonly attempts: AttemptsService,
    private readonly journals: Journals,
    private readonly blobs: JournalBlobs,
    private readonly logs: RunLogsService,
    private readonly queue: Queue,
    private readonly signals: Signals,
    private readonly budgets: FamilyBudgets,
    private readonly waits: Waits,
    private readonly stragglers: Stragglers,
    private readonly members: Members,
  ) {}

  /** Gives what the work gives, unless the gateway ended the attempt: to suspend the run, or to fail it. */
  async attend<T>(assignment: Assignment, work: (attempt: Attempt) => Promise<T>): Promise<T | Ending> {
    const { run, signal } = assignment;
    let state: AttemptState;
    try {
      state = await this.open(assignment);
    } catch (error) {
      if (!(error instanceof DomainError)) throw error;
      return failed(
        FAULTS_OF_THE_SNAPSHOT.includes(error.code) ? 'SNAPSHOT_UNREADABLE' : 'PLATFORM_ERROR',
        error.message,
      );
    }
    try {
      const time = this.allowance.timeOf(state.snapshot?.graph, {
        agent: run.agent?.name,
        workflow: run.workflow,
      });
      const overseeing = new Attempt(state).oversee(time, (attempt) =>
        work(attempt).catch(state.lifetime.blame),
      );
      return await this.stragglers.vouchDuring(run.id, state.lifetime, overseeing);
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      // A journal entry stores the time too, but a workflow's budget also counts runs that make no call.
      const { usedMs } = state.clock;
      if (run.workflow !== null && !state.lifetime.stalled)
        await outlastOutage(() => this.attempts.storeTime(run, usedMs), signal);
    }
  }

  /** Answers the work from the journal of a run that has ended. What it is handed here is all that it can reach. */
  async rehearse(part: Part, work: (host: Host) => Promise<Ending>): Promise<Performance> {
    const { run, snapshot, purse } = part;
    const { settings, keyring, files, journals, blobs } = this;
    const [entries, epilogue] = await Promise.all([journals.read(run.id), journals.findEpilogue(run)]);
    const attempt = new RehearsedAttempt(
      part,
      { entries, epilogue },
      {
        settings,
        keyring,
        files,
        journals,
        blobs,
        changes: (member) => this.members.find(member)?.changes ?? false,
        liveModel:
          purse &&
          liveModel(purse, {
            http: this.http,
            maxBytes: settings.maxCallMib * MIB,
            credentials: () => this.credentialsOf(run, snapshot),
            renewToken: (need) => this.tokens.renew(run.environment, need),
          }),
      },
    );
    const time = this.allowance.timeOf(snapshot?.graph, { agent: run.agent?.name, workflow: run.workflow });
    return attempt.oversee(part.isLocal ? { ...time, seconds: Infinity } : time, work);
  }

  private async open(assignment: Assignment): Promise<AttemptState> {
    const { run } = assignment;
    const snapshot = run.snapshotDigest === null ? null : await this.snapshots.hydrate(run.snapshotDigest);
    const past =
      run.attempt === 1 && (run.parentId === null || run.workflow === null)
        ? NO_PAST
        : await this.pastOf(assignment);
    return new AttemptState(assignment, snapshot, past, {
      settings: this.settings,
      http: this.http,
      journals: this.journals,
      blobs: this.blobs,
      keyring: this.keyring,
      budgets: this.budgets,
      waits: this.waits,
      watchNews: (wake) => this.signals.watch(newsSignal(run.id), wake),
      members: this.members,
      files: this.files,
      isDraining: () => this.queue.draining,
      standing: () => readStanding(this.database, run),
      credentials: () => this.credentialsOf(run, snapshot),
      renewToken: (need) => this.tokens.renew(run.environment, need),
    });
  }

  private async pastOf({ run, signal }: Assignment): Promise<Past> {
    const entries = run.attempt === 1 ? [] : await this.stragglers.settledJournal(run.id, signal);
    const { usedMs, ...relatives } = await this.attempts.useOf(run);
    if (run.attempt === 1) return { ...NO_PAST, relatives };
    return { entries, log: await this.logs.textOf(run), usedMs, relatives };
  }

  /** Read for each call, so that a rotated secret takes effect at once. */
  private async credentialsOf({ environment }: ClaimedRun, snapshot: Hydrated | null): Promise<Credentials> {
    const names = snapshot ? secretNamesOf(snapshot.graph) : [];
    return new Credentials(await this.secrets.reveal(environment, names));
  }
}
