import { Injectable } from '@nestjs/common';
import { Repository } from 'typeorm';
import type { Environment } from '../../access/index.js';
import { batchById, Database, InjectRepository } from '../../platform/database/index.js';
import { causesOfWaiting } from '../../platform/queue/index.js';
import { appendLog } from '../logs/run-log.store.js';
import { RunRow, RunStatus, signalsOf, type Run, type RunSummary } from '../run.entity.js';
import * as store from './attempt.store.js';

export type ClaimedRun = Run & Pick<RunRow, 'code' | 'requirements'> & store.Whereabouts;

/** A worker's hold on a run. Every write checks that no later attempt has begun. */
export type Claim = Pick<
  RunRow,
  'id' | 'attempt' | 'environment' | 'versionId' | 'canary' | 'local' | 'session' | 'workflow' | 'parentId'
>;

/** A worker's claim on a run, and what its attempts have used. */
@Injectable()
export class AttemptsService {
  private readonly loadCause = batchById((ids) => causesOfWaiting(this.database, 'runId', ids));

  constructor(
    @InjectRepository(RunRow) private readonly runs: Repository<RunSummary>,
    private readonly database: Database,
  ) {}

  /** A run that shows as running is claimed too: its job is only handed out again when its worker is gone. */
  claim(runId: string, jobId?: string): Promise<(ClaimedRun & Pick<Environment, 'requiredDriver'>) | null> {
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
  useOf({
    id,
    workflow,
    lineage,
  }: Claim & Pick<RunRow, 'lineage'>): Promise<{ usedMs: number; usd: number; ms: number }> {
    return this.database.one(workflow === null ? store.READ_OWN_USE : store.READ_USE, {
      id,
      familyId: lineage[0] ?? id,
    });
  }

  async storeTime({ id, attempt }: Claim, usedMs: number): Promise<void> {
    await this.database.execute(store.STORE_TIME, { id, attempt, usedMs: Math.round(usedMs) });
  }

  log(claim: Claim, text: string): Promise<void> {
    return appendLog(this.database, claim, text);
  }
}
