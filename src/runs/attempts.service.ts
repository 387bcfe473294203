import { Injectable } from '@nestjs/common';
import { Database, Queue, SIGNAL_CHANNEL, Signals, type Json, type Sql } from '../platform/index.js';
import { appendLog } from './run-log.entity.js';
import {
  RunEnded,
  runSignal,
  RunStatus,
  stopSignal,
  type RunError,
  type RunRow,
  type RunSummary,
} from './run.entity.js';

export type Ending =
  | { status: RunStatus.SUCCEEDED; output: Json }
  | { status: RunStatus.FAILED; error: RunError }
  | { status: RunStatus.CANCELLED };

export const failed = (code: string, message: string): Ending => ({
  status: RunStatus.FAILED,
  error: { code, message },
});

/** A worker's hold on a run. Every write checks that no later attempt has begun. */
export type Claim = Pick<RunRow, 'id' | 'attempt'>;

/** The changes of a run's status. Each is one conditional update. */
@Injectable()
export class AttemptsService {
  constructor(
    private readonly database: Database,
    private readonly signals: Signals,
    private readonly queue: Queue,
  ) {}

  /** A run that shows as running is claimed too: its job is only handed out again when its worker is gone. */
  claim(runId: string): Promise<RunRow | null> {
    return this.database.row<RunRow>(
      `update pawl.agent_runs set status = 'RUNNING', attempt = attempt + 1, started_at = coalesce(started_at, now())
       where id = $1 and status in ('QUEUED', 'RUNNING')
       returning *, pg_notify('${SIGNAL_CHANNEL}', $2) as announced,
                 case when attempt > 1 then pg_notify('${SIGNAL_CHANNEL}', $3) end as displaced`,
      [runId, runSignal(runId), stopSignal(runId)],
    );
  }

  /** False once the run has been cancelled or taken over. */
  async mayContinue({ id, attempt }: Claim): Promise<boolean> {
    const held = await this.database.execute(
      `select from pawl.agent_runs where id = $1 and attempt = $2 and status = 'RUNNING' and not cancel_requested`,
      [id, attempt],
    );
    return held > 0;
  }

  log(claim: Claim, text: string): Promise<void> {
    return appendLog(this.database, claim, text);
  }

  /** The rest of the log and the result commit together. */
  finish(claim: Claim, ending: Ending, log = ''): Promise<void> {
    return this.database.transaction(async (tx) => {
      await appendLog(tx, claim, log);
      await this.end(tx, claim.id, ending, `status = 'RUNNING' and attempt = ${claim.attempt}`);
    });
  }

  /** A run that holds no process ends at once. A running one is ended by its worker, which has its log. */
  cancel(runId: string): Promise<void> {
    return this.database.transaction(async (tx) => {
      await tx.execute(
        'update pawl.agent_runs set cancel_requested = true where id = $1 and finished_at is null',
        [runId],
      );
      await this.end(tx, runId, { status: RunStatus.CANCELLED }, `status in ('QUEUED', 'SUSPENDED')`);
      await this.signals.send(tx, stopSignal(runId));
    });
  }

  private async end(tx: Sql, runId: string, ending: Ending, condition: string): Promise<void> {
    const output = 'output' in ending ? JSON.stringify(ending.output) : null;
    const error = 'error' in ending ? JSON.stringify(ending.error) : null;
    const ended = await tx.row<Pick<RunSummary, 'status' | 'versionId'>>(
      `update pawl.agent_runs set status = $2, output = $3, error = $4, code = null, finished_at = now()
       where id = $1 and ${condition} returning status, version_id`,
      [runId, ending.status, output, error],
    );
    if (!ended) return;
    await this.signals.send(tx, runSignal(runId));
    await this.queue.publish(tx, RunEnded, { runId, ...ended });
  }
}
