/**
 * graphile-worker delivers a job, and a worker then holds it in the job's turn, for as long as its heartbeat lasts.
 * The library's own lock lasts only for the delivery: it could neither be taken from a dead worker, nor fence a frozen one.
 */
import type { Job } from 'graphile-worker';
import { QUEUE_SCHEMA } from '../database/data-source.js';
import type { Sql } from '../database/database.js';
import { prepared } from '../database/statement.js';
import type { Lack } from './fitness.js';
import type { Subscriber } from './queue.js';
import type { Turn } from './turn.entity.js';

/** An SQL condition that is false once the job has been taken from its worker. */
export const jobIsHeld = (parameter: string): string =>
  `exists (select from pawl.turns where job_id = ${parameter} and worker_id is not null)`;

/** How a job goes back into the queue. */
interface PutBack {
  /** It has used up a try, and waits the longer for each. */
  failed?: boolean;
  /** Its place in the queue. Without one it goes first. */
  runAt?: Date;
  cause?: string;
}

const TAKE_ADMITTED = prepared(
  `update pawl.turns set worker_id = $2, task = $3, payload = $4, lane = $5
   where job_id = $1 and worker_id is null returning failures`,
);
const TAKE = prepared(
  `insert into pawl.turns as turn (job_id, worker_id, task, payload, lane) values ($1, $2, $3, $4, $5)
   on conflict (job_id) do update set worker_id = $2 where turn.worker_id is null returning failures`,
);
const FINISH = prepared('select pawl.pass_turn($1, $2)');

/** The rows are locked first, so that a job is added only for a turn that is then changed. */
const requeue = (condition: string, runAt: string, changes: string): string =>
  `update pawl.turns set worker_id = null, ${changes},
     job_id = (${QUEUE_SCHEMA}.add_job(task, payload, run_at => ${runAt}, flags => needs || ('lane:' || lane))).id
   where job_id = any(array(select job_id from pawl.turns where ${condition} for update))`;

const PUT_BACK = requeue(
  'job_id = $1 and worker_id = $2',
  `case when $3 then now() + exp(least(failures + 1, 10)) * interval '1 second' else coalesce($4, timestamptz 'epoch') end`,
  'failures = failures + $3::boolean::int, cause = coalesce($5, cause)',
);
const TAKE_OVER = requeue(
  'worker_id is not null and not exists (select from pawl.heartbeats where worker_id = turns.worker_id) order by job_id',
  `'epoch'`,
  `failures = failures + 1, cause = 'Its worker fell silent.'`,
);

/** One worker's holds on jobs. */
export class Holds {
  constructor(
    private readonly sql: Sql,
    private readonly workerId: string,
  ) {}

  /** Null for a job that is delivered again, although it is held or its turn is over. */
  take(job: Job, subscriber: Subscriber<object>): Promise<Pick<Turn, 'failures'> | null> {
    const values = [
      job.id,
      this.workerId,
      subscriber.task,
      JSON.stringify(job.payload),
      subscriber.lane.name,
    ];
    return this.sql.row(subscriber.share ? TAKE_ADMITTED : TAKE, values);
  }

  async finish(jobId: string): Promise<void> {
    await this.sql.execute(FINISH, [jobId, this.workerId]);
  }

  async putBack(jobId: string, { failed = false, runAt, cause }: PutBack = {}): Promise<void> {
    const text = cause?.replaceAll('\0', '');
    await this.sql.execute(PUT_BACK, [jobId, this.workerId, failed, runAt, text]);
  }

  /** Once the job is put back, workers that lack this leave it alone. */
  async noteLack(jobId: string, { need, cause }: Lack): Promise<void> {
    await this.sql.execute(
      'update pawl.turns set needs = array_remove(needs, $3) || $3::text, cause = $4 where job_id = $1 and worker_id = $2',
      [jobId, this.workerId, need, cause],
    );
  }

  async list(): Promise<Set<string>> {
    const turns = await this.sql.rows<Turn>('select job_id from pawl.turns where worker_id = $1', [
      this.workerId,
    ]);
    return new Set(turns.map(({ jobId }) => jobId));
  }
}

/** Puts back the jobs of workers that have no heartbeat, and says how many. */
export const takeOver = (sql: Sql): Promise<number> => sql.execute(TAKE_OVER);

/** Has the jobs delivered again whose delivery broke off. graphile-worker alone would wait four hours. */
export async function unlockUndelivered(sql: Sql, afterSeconds: number): Promise<void> {
  await sql.execute(
    `select ${QUEUE_SCHEMA}.force_unlock_workers(array_agg(distinct locked_by))
     from ${QUEUE_SCHEMA}.jobs where locked_at < now() - make_interval(secs => $1) having count(*) > 0`,
    [afterSeconds],
  );
}

/** Why work was handed back by a worker that was not fit for it, by the value that its event has under `key`. */
export function causesOfWaiting(
  sql: Sql,
  key: string,
  values: string[],
): Promise<{ id: string; cause: string }[]> {
  return sql.rows(
    `select payload ->> $1 as id, cause from pawl.turns
     where needs <> '{}' and payload ->> $1 = any($2)`,
    [key, values],
  );
}
