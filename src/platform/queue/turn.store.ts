/**
 * graphile-worker delivers a job, and a worker then holds it in the job's turn, for as long as its heartbeat lasts.
 * The library's own lock lasts only for the delivery: it could neither be taken from a dead worker, nor fence a frozen one.
 */
import type { Job } from 'graphile-worker';
import { QUEUE_SCHEMA } from '../database/data-source.js';
import type { Sql } from '../database/database.js';
import { columnsOf, computed, prepared, statement, type Statement } from '../database/statement.js';
import type { Lack } from './fitness.js';
import { roomIn, type Share, type Subscriber } from './subscriber.js';
import { Turn } from './turn.entity.js';

/** An SQL condition that is false once the job has been taken from its worker. */
export const jobIsHeld = (parameter: string): string =>
  `exists (select from pawl.turns where job_id = ${parameter} and worker_id is not null)`;

interface Waiting {
  id: string;
  cause: string;
}

/** How a job goes back into the queue. */
interface PutBack {
  /** It has used up a try, and waits the longer for each. */
  failed?: boolean;
  /** Its place in the queue. Without one it goes first. */
  runAt?: Date;
  cause?: string;
}

const TAKEN = columnsOf(Turn, 'failures', 'owner');
const HELD = 'job_id = :jobId and worker_id = :workerId';

/** Only an owner with a crowd can have more work waiting for a place in the queue, so no other takes the lock. */
const TAKE_ADMITTED = prepared(
  `update pawl.turns set worker_id = :workerId, task = :task, payload = :payload, lane = :lane
   where job_id = :jobId and worker_id is null
   returning ${TAKEN}, case when :room = any(needs) then pawl.refill(lane, tenant, owner) end as refilled`,
  TAKEN,
);
const TAKE = prepared(
  `insert into pawl.turns as turn (job_id, worker_id, task, payload, lane) values (:jobId, :workerId, :task, :payload, :lane)
   on conflict (job_id) do update set worker_id = :workerId where turn.worker_id is null returning ${TAKEN}`,
  TAKEN,
);
const FINISH = prepared('select pawl.pass_turn(:jobId, :workerId)');
const REJOIN = statement(
  `with gone as (delete from pawl.turns where ${HELD} returning lane, task, payload)
   select pawl.enqueue((lane, :tenant::text, :owner::text, null, task, payload, false), null) from gone`,
);
const NOTE_LACK = statement(
  `update pawl.turns set needs = array_remove(needs, :need) || :need::text, cause = :cause where ${HELD}`,
);
const LIST_HELD = statement(
  'select job_id from pawl.turns where worker_id = :workerId',
  columnsOf(Turn, 'jobId'),
);
const CAUSES = statement(
  `select payload ->> :key as id, cause from pawl.turns where needs <> '{}' and cause is not null and payload ->> :key = any(:values)`,
  computed<Waiting>('id', 'cause'),
);
const HELD_AMONG = statement(
  'select payload ->> :key as id from pawl.turns where worker_id is not null and payload ->> :key = any(:values)',
  computed<{ id: string }>('id'),
);

/** The rows are locked first, so that a job is added only for a turn that is then changed. */
const requeue = (condition: string, runAt: string, changes: string): Statement =>
  statement(`update pawl.turns set worker_id = null, ${changes},
     job_id = (${QUEUE_SCHEMA}.add_job(task, payload, run_at => ${runAt}, flags => needs || ('lane:' || lane))).id
   where job_id = any(array(select job_id from pawl.turns where ${condition} for update))`);

const PUT_BACK = requeue(
  HELD,
  `case when :failed then now() + exp(least(failures + 1, 10)) * interval '1 second' else coalesce(:runAt, timestamptz 'epoch') end`,
  'failures = failures + :failed::boolean::int, cause = coalesce(:cause, cause)',
);

/** Puts back the jobs of workers that have no heartbeat. */
export const TAKE_OVER = requeue(
  'worker_id is not null and not exists (select from pawl.heartbeats where worker_id = turns.worker_id) order by job_id',
  `'epoch'`,
  `failures = failures + 1, cause = 'Its worker fell silent.'`,
);

/** Has the jobs delivered again whose delivery broke off. graphile-worker alone would wait four hours. */
export const UNLOCK_UNDELIVERED = statement(
  `select ${QUEUE_SCHEMA}.force_unlock_workers(array_agg(distinct locked_by))
   from ${QUEUE_SCHEMA}.jobs where locked_at < now() - make_interval(secs => :afterSeconds) having count(*) > 0`,
);

/** A job is added for a task that has none under way, and none that is due within its period. */
export const SCHEDULE_RECURRING = statement(
  `select ${QUEUE_SCHEMA}.add_job(task, run_at => due, job_key => task, flags => array['lane:' || :lane])
   from (select key as task, now() + make_interval(secs => value::float) as due from json_each_text(:periods)) as recurring
   where not exists (select from ${QUEUE_SCHEMA}.jobs where key = task and run_at <= due + interval '1 second')
     and not exists (select from pawl.turns where task = recurring.task)`,
);

/** One worker's holds on jobs. */
export class Holds {
  constructor(
    private readonly sql: Sql,
    private readonly workerId: string,
  ) {}

  /** Null for a job that is delivered again, although it is held or its turn is over. */
  take(job: Job, subscriber: Subscriber<object>): Promise<Pick<Turn, 'failures' | 'owner'> | null> {
    const values = {
      task: subscriber.task,
      lane: subscriber.lane.name,
      room: roomIn(subscriber.lane),
      payload: JSON.stringify(job.payload),
    };
    return this.sql.row(subscriber.share ? TAKE_ADMITTED : TAKE, { ...this.holdOn(job.id), ...values });
  }

  async finish(jobId: string): Promise<void> {
    await this.sql.execute(FINISH, this.holdOn(jobId));
  }

  /** Has a job that has no turn stand in line for one, ahead of the work that has not begun. */
  async rejoin(jobId: string, share: Share): Promise<void> {
    await this.sql.execute(REJOIN, { ...this.holdOn(jobId), ...share });
  }

  async putBack(jobId: string, { failed = false, runAt, cause }: PutBack = {}): Promise<void> {
    const text = cause?.replaceAll('\0', '');
    await this.sql.execute(PUT_BACK, { ...this.holdOn(jobId), failed, runAt, cause: text });
  }

  /** Once the job is put back, workers that lack this leave it alone. */
  async noteLack(jobId: string, lack: Lack): Promise<void> {
    await this.sql.execute(NOTE_LACK, { ...this.holdOn(jobId), ...lack });
  }

  async list(): Promise<Set<string>> {
    const turns = await this.sql.rows(LIST_HELD, { workerId: this.workerId });
    return new Set(turns.map(({ jobId }) => jobId));
  }

  private holdOn(jobId: string): Pick<Turn, 'jobId' | 'workerId'> {
    return { jobId, workerId: this.workerId };
  }
}

/** Why work was handed back by a worker that was not fit for it, by the value that its event has under `key`. */
export const causesOfWaiting = (sql: Sql, key: string, values: string[]): Promise<Waiting[]> =>
  sql.rows(CAUSES, { key, values });

/** Those of the values that the event of a job in a worker's hands has under `key`. */
export const heldAmong = (sql: Sql, key: string, values: string[]): Promise<{ id: string }[]> =>
  sql.rows(HELD_AMONG, { key, values });
