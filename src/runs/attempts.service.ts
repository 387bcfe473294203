import { Injectable } from '@nestjs/common';
import type { Agent } from '../agents/index.js';
import {
  batchById,
  Database,
  Metrics,
  prepared,
  SIGNAL_CHANNEL,
  Signals,
  type Json,
  type Sql,
  type Statement,
} from '../platform/index.js';
import { causesOfWaiting, enqueue, jobIsHeld, Queue, withdraw } from '../platform/queue/index.js';
import type { Version } from '../versions/index.js';
import type { NewApproval } from './approvals/approval.entity.js';
import { appendLog, NEXT_LOG_POSITION } from './run-log.entity.js';
import {
  restSignal,
  RUN_COLUMNS,
  RUN_LANE,
  RunEnded,
  RunQueued,
  runSignal,
  RunStatus,
  SEAL_KEY_ID,
  shareOf,
  stopSignal,
  type Run,
  type RunError,
  type RunRow,
} from './run.entity.js';
import { lockChild, setParentStatus } from './workflows/family.js';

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

/** With what it takes to find its code, which spares the worker a query before the start. */
export interface ClaimedRun extends Run, Pick<RunRow, 'code' | 'requirements'> {
  agent: Pick<Agent, 'name' | 'runtime'> | null;
  version: Pick<Version, 'id' | 'legacy' | 'imageRef'> | null;
  keyId: string | null;
}

/** A worker's hold on a run. Every write checks that no later attempt has begun. */
export type Claim = Pick<
  RunRow,
  'id' | 'attempt' | 'environment' | 'versionId' | 'canary' | 'workflow' | 'parentId'
>;

const notify = (parameter: string): string => `pg_notify('${SIGNAL_CHANNEL}', ${parameter})`;

const CLAIM = prepared(
  `update pawl.agent_runs run set status = 'RUNNING', attempt = attempt + 1, started_at = coalesce(started_at, now())
   where id = $1 and status in ('QUEUED', 'RUNNING') and ($4::bigint is null or ${jobIsHeld('$4')})
   returning ${RUN_COLUMNS}, code, requirements, ${SEAL_KEY_ID} as key_id,
     (select json_build_object('name', name, 'runtime', runtime) from pawl.agents where id = run.agent_id) as agent,
     (select json_build_object('id', id, 'legacy', legacy, 'imageRef', image_ref)
      from pawl.agent_versions where id = run.version_id) as version,
     ${notify('$2')} as announced, case when attempt > 1 then ${notify('$3')} end as displaced`,
);

/** The result, the rest of the log, the signals, the event and a waiting parent's job commit together. */
const endIf = (condition: string): Statement =>
  prepared(
    `with ended as (
       update pawl.agent_runs set status = $2, output = $3, error = $4, code = null, requirements = null,
         finished_at = now()
       where id = $1 and ${condition} returning id
     ), logged as (
       insert into pawl.run_logs (run_id, position, chunk)
       select id, ${NEXT_LOG_POSITION}, $5::bytea from ended where length($5::bytea) > 0
     ), unbound as (delete from pawl.run_bindings where run_id = (select id from ended))
     select ${notify('$6')}, ${notify('$7')}, ${enqueue('$8')}, ${enqueue('$9')} from ended`,
  );
const FINISH = endIf(`status = 'RUNNING' and attempt = $10`);
const END_IF_IDLE = endIf(`status in ('QUEUED', 'SUSPENDED')`);

/** The changes of a run's status. Each is one conditional update. */
@Injectable()
export class AttemptsService {
  private readonly loadCause = batchById((ids) => causesOfWaiting(this.database, 'runId', ids));

  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly signals: Signals,
    private readonly metrics: Metrics,
  ) {}

  /** A run that shows as running is claimed too: its job is only handed out again when its worker is gone. */
  claim(runId: string, jobId?: string): Promise<ClaimedRun | null> {
    return this.database.row<ClaimedRun>(CLAIM, [runId, runSignal(runId), stopSignal(runId), jobId]);
  }

  /** Shows a run as waiting, when its worker cannot do it. False if it was cancelled meanwhile, and has to be ended. */
  async unclaim(runId: string, jobId: string): Promise<boolean> {
    const run = await this.database.row<Pick<RunRow, 'cancelRequested'>>(
      `update pawl.agent_runs set status = 'QUEUED' where id = $1 and status in ('QUEUED', 'RUNNING') and ${jobIsHeld('$2')}
       returning cancel_requested, ${notify('$3')}`,
      [runId, jobId, runSignal(runId)],
    );
    return !run?.cancelRequested;
  }

  /** What the last worker lacked that handed a queued run back. */
  async waitingFor({ id, status }: Pick<RunRow, 'id' | 'status'>): Promise<string | null> {
    return status === RunStatus.QUEUED ? ((await this.loadCause(id))?.cause ?? null) : null;
  }

  /** False once the run has been cancelled or taken over. */
  async mayContinue({ id, attempt }: Claim): Promise<boolean> {
    const held = await this.database.execute(
      `select from pawl.agent_runs where id = $1 and attempt = $2 and status = 'RUNNING' and not cancel_requested`,
      [id, attempt],
    );
    return held > 0;
  }

  async loggedBytes({ id }: Claim): Promise<number> {
    const { bytes } = await this.database.one<{ bytes: number }>(
      'select coalesce(sum(length(chunk)), 0)::float as bytes from pawl.run_logs where run_id = $1',
      [id],
    );
    return bytes;
  }

  log(claim: Claim, text: string): Promise<void> {
    return appendLog(this.database, claim, text);
  }

  async finish(claim: Claim, ending: FinalEnding, log = ''): Promise<void> {
    const ended = await this.database.execute(FINISH, [...this.valuesOf(claim, ending, log), claim.attempt]);
    this.signals.wake(restSignal(claim.id));
    this.metrics.runs.inc({ status: ending.status, code: 'error' in ending ? ending.error.code : '' }, ended);
  }

  /** False when the run has been cancelled or taken over. */
  async suspend(tx: Sql, claim: Claim): Promise<boolean> {
    const { id, attempt } = claim;
    const suspended = await tx.execute(
      `update pawl.agent_runs set status = 'SUSPENDED'
       where id = $1 and attempt = $2 and status = 'RUNNING' and not cancel_requested
       returning ${notify('$3')}, ${notify('$4')}`,
      [id, attempt, runSignal(id), restSignal(id)],
    );
    if (suspended) await setParentStatus(tx, claim, RunStatus.SUSPENDED);
    return suspended > 0;
  }

  /** Queues a suspended run again. Make it the last thing in its transaction, since publishing takes a lock. */
  async resume(tx: Sql, runId: string): Promise<void> {
    const run = await tx.row<Pick<RunRow, 'environment' | 'agentId' | 'versionId' | 'workflow' | 'parentId'>>(
      `with queued as (
         update pawl.agent_runs set status = 'QUEUED' where id = $1 and status = 'SUSPENDED'
         returning environment, agent_id, version_id, workflow, parent_id, ${notify('$2')})
       select environment, agent_id, version_id, workflow, parent_id from queued`,
      [runId, runSignal(runId)],
    );
    if (!run) return;
    await setParentStatus(tx, run, RunStatus.RUNNING);
    await this.queue.publish(tx, RunQueued, { ...run, runId, standing: 'resumed' });
  }

  /** A run that holds no process ends at once. A running one is ended by its worker, which has its log. */
  async cancel(run: Omit<Claim, 'attempt'> & Pick<RunRow, 'agentId' | 'status'>): Promise<void> {
    await this.database.transaction((tx) => this.cancelIn(tx, run));
    if (run.status !== RunStatus.QUEUED) return;
    await withdraw(this.database, { lane: RUN_LANE, ...shareOf(run) }, 'runId', run.id);
  }

  private async cancelIn(tx: Sql, run: Omit<Claim, 'attempt'>): Promise<void> {
    const known = await lockChild(tx, run);
    await tx.execute(
      `update pawl.agent_runs set cancel_requested = true where id = $1 and finished_at is null returning ${notify('$2')}`,
      [run.id, stopSignal(run.id)],
    );
    // It can start no child from here on, but it may just have.
    const child = known ?? (await lockChild(tx, run));
    if (child) await this.cancelIn(tx, child);
    const ended = await tx.execute(END_IF_IDLE, this.valuesOf(run, { status: RunStatus.CANCELLED }, ''));
    if (ended) await setParentStatus(tx, run, RunStatus.QUEUED);
  }

  private valuesOf(
    { id, environment, versionId, canary, workflow, parentId }: Omit<Claim, 'attempt'>,
    ending: Ending,
    log: string,
  ): unknown[] {
    const ended = this.queue.jobsOf(RunEnded, { runId: id, status: ending.status, versionId, canary });
    const parent = { environment, agentId: null, versionId: null, workflow, standing: 'resumed' as const };
    return [
      id,
      ending.status,
      'output' in ending ? JSON.stringify(ending.output) : null,
      'error' in ending ? JSON.stringify(ending.error) : null,
      Buffer.from(log),
      runSignal(id),
      restSignal(id),
      ended,
      parentId && this.queue.jobsOf(RunQueued, { ...parent, runId: parentId }),
    ];
  }
}
