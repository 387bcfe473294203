import { Injectable } from '@nestjs/common';
import { Repository } from 'typeorm';
import { batchById, Database, InjectRepository, Signals, type Sql } from '../../platform/database/index.js';
import { Metrics, type Json } from '../../platform/index.js';
import { causesOfWaiting, Queue, withdraw } from '../../platform/queue/index.js';
import type { NewApproval } from '../approvals/approval.entity.js';
import { appendLog } from '../logs/run-log.store.js';
import {
  restSignal,
  RUN_LANE,
  RunEnded,
  RunQueued,
  RunRow,
  runSignal,
  RunStatus,
  shareOf,
  stopSignal,
  type Run,
  type RunError,
  type RunSummary,
} from '../run.entity.js';
import * as store from './attempt.store.js';

export type Ending =
  | { status: RunStatus.SUCCEEDED; output: Json }
  | { status: RunStatus.FAILED; error: RunError }
  | { status: RunStatus.CANCELLED }
  | { status: RunStatus.SUSPENDED; approvals: NewApproval[] };

type FinalEnding = Exclude<Ending, { status: RunStatus.SUSPENDED }>;

export const failed = (code: string, message: string): FinalEnding => ({
  status: RunStatus.FAILED,
  error: { code, message },
});

export type ClaimedRun = Run & Pick<RunRow, 'code' | 'requirements'> & store.Whereabouts;

/** A worker's hold on a run. Every write checks that no later attempt has begun. */
export type Claim = Pick<
  RunRow,
  'id' | 'attempt' | 'environment' | 'versionId' | 'canary' | 'workflow' | 'parentId'
>;

const signalsOf = (id: string): object => ({
  id,
  changed: runSignal(id),
  rested: restSignal(id),
  stop: stopSignal(id),
});

/** The changes of a run's status, and what its attempts have used. */
@Injectable()
export class AttemptsService {
  private readonly loadCause = batchById((ids) => causesOfWaiting(this.database, 'runId', ids));

  constructor(
    @InjectRepository(RunRow) private readonly runs: Repository<RunSummary>,
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly signals: Signals,
    private readonly metrics: Metrics,
  ) {}

  /** A run that shows as running is claimed too: its job is only handed out again when its worker is gone. */
  claim(runId: string, jobId?: string): Promise<ClaimedRun | null> {
    return this.database.row(store.CLAIM, { ...signalsOf(runId), jobId });
  }

  /** Shows a run as waiting, when its worker cannot do it. False if it was cancelled meanwhile, and has to be ended. */
  async unclaim(runId: string, jobId: string): Promise<boolean> {
    const run = await this.database.row(store.UNCLAIM, { ...signalsOf(runId), jobId });
    return !run?.cancelRequested;
  }

  /** What the last worker lacked that handed a queued run back. */
  async waitingFor({ id, status }: Pick<RunRow, 'id' | 'status'>): Promise<string | null> {
    return status === RunStatus.QUEUED ? ((await this.loadCause(id))?.cause ?? null) : null;
  }

  /** False once the run has been cancelled or taken over. */
  mayContinue({ id, attempt }: Pick<Claim, 'id' | 'attempt'>): Promise<boolean> {
    return this.runs.existsBy({ id, attempt, status: RunStatus.RUNNING, cancelRequested: false });
  }

  /** False once the run has been cancelled or deleted, whoever holds it. */
  isWanted(id: string): Promise<boolean> {
    return this.runs.existsBy({ id, cancelRequested: false });
  }

  /** The time that a run has used, and the cost and time of the other runs of its workflow. */
  useOf({ id, parentId }: Claim): Promise<{ usedMs: number; usd: number; ms: number }> {
    return this.database.one(store.READ_USE, { id, familyId: parentId ?? id });
  }

  async storeTime({ id, attempt }: Claim, usedMs: number): Promise<void> {
    await this.database.execute(store.STORE_TIME, { id, attempt, usedMs: Math.round(usedMs) });
  }

  log(claim: Claim, text: string): Promise<void> {
    return appendLog(this.database, claim, text);
  }

  async finish(claim: Claim, ending: FinalEnding, log = ''): Promise<void> {
    const ended = await this.database.execute(store.FINISH, {
      ...this.valuesOf(claim, ending, log),
      attempt: claim.attempt,
    });
    this.signals.wake(restSignal(claim.id));
    this.metrics.runs.inc({ status: ending.status, code: 'error' in ending ? ending.error.code : '' }, ended);
  }

  /** False when the run has been cancelled or taken over. */
  async suspend(tx: Sql, claim: Claim): Promise<boolean> {
    const suspended = await tx.execute(store.SUSPEND, { ...signalsOf(claim.id), attempt: claim.attempt });
    if (suspended) await setParentStatus(tx, claim, RunStatus.SUSPENDED);
    return suspended > 0;
  }

  /** Queues a suspended run again. Make it the last thing in its transaction, since publishing takes a lock. */
  async resume(tx: Sql, runId: string): Promise<void> {
    const run = await tx.row(store.RESUME, signalsOf(runId));
    if (!run) return;
    await setParentStatus(tx, run, RunStatus.RUNNING);
    const { environment, agentId, versionId, workflow } = run;
    await this.queue.publish(tx, RunQueued, {
      runId,
      environment,
      agentId,
      versionId,
      workflow,
      standing: 'resumed',
    });
  }

  /** A run that holds no process ends at once. A running one is ended by its worker, which has its log. */
  async cancel(run: Omit<Claim, 'attempt'> & Pick<RunRow, 'agentId' | 'status'>): Promise<void> {
    await this.database.transaction((tx) => this.cancelIn(tx, run));
    if (run.status !== RunStatus.QUEUED) return;
    await withdraw(this.database, { lane: RUN_LANE, ...shareOf(run) }, 'runId', run.id);
  }

  private async cancelIn(tx: Sql, run: Omit<Claim, 'attempt'>): Promise<void> {
    const known = await lockChild(tx, run);
    await tx.execute(store.REQUEST_CANCEL, signalsOf(run.id));
    // It can start no child from here on, but it may just have.
    const child = known ?? (await lockChild(tx, run));
    if (child) await this.cancelIn(tx, child);
    const ended = await tx.execute(
      store.END_IF_IDLE,
      this.valuesOf(run, { status: RunStatus.CANCELLED }, ''),
    );
    if (ended) await setParentStatus(tx, run, RunStatus.QUEUED);
  }

  private valuesOf(
    { id, environment, versionId, canary, workflow, parentId }: Omit<Claim, 'attempt'>,
    ending: Ending,
    log: string,
  ): object {
    const jobs = this.queue.jobsOf(RunEnded, { runId: id, status: ending.status, versionId, canary });
    const parent = { environment, agentId: null, versionId: null, workflow, standing: 'resumed' as const };
    return {
      ...signalsOf(id),
      status: ending.status,
      output: 'output' in ending ? JSON.stringify(ending.output) : null,
      error: 'error' in ending ? JSON.stringify(ending.error) : null,
      log: Buffer.from(log),
      jobs,
      parentJobs: parentId && this.queue.jobsOf(RunQueued, { ...parent, runId: parentId }),
    };
  }
}

async function setParentStatus(
  tx: Sql,
  { parentId }: Pick<RunRow, 'parentId'>,
  status: RunStatus,
): Promise<void> {
  if (parentId !== null) await tx.execute(store.SET_PARENT_STATUS, { ...signalsOf(parentId), status });
}

async function lockChild(
  tx: Sql,
  { id, workflow }: Pick<RunRow, 'id' | 'workflow'>,
): Promise<RunSummary | null> {
  return workflow === null ? null : tx.row(store.LOCK_CHILD, { id });
}
