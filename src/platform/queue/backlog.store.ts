/**
 * Limits and fairness. Work that has an owner gets a job only together with a turn, and an owner has few turns.
 * The rest waits in the backlog, where no worker looks, so the queue itself stays short for everybody else.
 *
 * `pawl.enqueue` takes a turn or joins the backlog, and `pawl.pass_turn` admits the next in line when a job is done.
 * Both run under one lock per lane and tenant.
 */
import type { DatabaseError } from 'pg';
import { QUEUE_SCHEMA } from '../database/data-source.js';
import type { Sql } from '../database/database.js';
import { columnsOf, statement } from '../database/statement.js';
import { DomainError, hasCode } from '../errors.js';
import { TurnLimit, WaitingWork } from './backlog.entity.js';

/** One owner's work in one lane. */
export type Line = Pick<WaitingWork, 'lane' | 'tenant' | 'owner'>;

/** An SQL expression that enqueues the jobs in a parameter, which `Queue.jobsOf` fills. */
export const enqueue = (parameter: string): string =>
  `(select count(case when owner is null
       then (${QUEUE_SCHEMA}.add_job(task, payload, run_at => run_at, flags => array['lane:' || lane])).id::text
       else pawl.enqueue((lane, tenant, owner, null, task, payload, fresh), max_backlog)::text end)
    from json_to_recordset(${parameter}) as job (
      task text, payload json, run_at timestamptz, lane text, tenant text, owner text, fresh boolean, max_backlog int))`;

export const ENQUEUE = statement(`select ${enqueue(':jobs')}`);

export const ASSERT_ROOM = statement(
  `select pawl.assert_room(lane, tenant, owner, :maxBacklog)
   from json_to_recordset(:lines) as line (lane text, tenant text, owner text)`,
);

const WAITING = statement(
  'select distinct lane, tenant from pawl.backlog',
  columnsOf(WaitingWork, 'lane', 'tenant'),
);
const ADVANCE = statement(`select pawl.advance(:lane, :tenant, '')`);

const WANTED = '(lane, tenant, owner) = (:lane, :tenant, :owner) and payload ->> :key = :value';
const LEAVE_BACKLOG = statement(
  `delete from pawl.backlog where ${WANTED}
     and (fresh, position) = (select fresh, position from pawl.backlog where ${WANTED} order by 1, 2 limit 1)`,
);
const GIVE_UP_TURN = statement(
  `select pawl.pass_turn(job_id, null), ${QUEUE_SCHEMA}.complete_jobs(array[job_id])
   from pawl.turns where ${WANTED} and worker_id is null`,
);

/** For the `catch` of a statement that enqueues work which may be refused. */
export function explainFullBacklog(error: unknown): never {
  if (!hasCode(error, 'PWL01')) throw error;
  throw new DomainError(
    'QUEUE_FULL',
    `The backlog is at its limit of ${(error as DatabaseError).detail} (PAWL_MAX_BACKLOG). Try again when some of it has run.`,
  );
}

/** Admits the work that fits since a limit was raised or a worker arrived. */
export async function advanceBacklog(sql: Sql): Promise<void> {
  for (const tenant of await sql.rows(WAITING)) await sql.execute(ADVANCE, tenant);
}

/** Null removes the limit. Call `advanceBacklog` once it has committed. */
export async function setLimit(tx: Sql, line: Line, max: number | null): Promise<void> {
  if (max === null) await tx.repository(TurnLimit).delete(line);
  else await tx.repository(TurnLimit).upsert({ ...line, max }, ['lane', 'tenant', 'owner']);
}

/**
 * Takes out the work whose event has this value under `key`, if it is in the backlog or waits for a worker that is
 * fit for it. In a transaction, it could deadlock with a turn that is passed on.
 */
export async function withdraw(sql: Sql, line: Line, key: string, value: string): Promise<void> {
  const wanted = { ...line, key, value };
  if ((await sql.execute(LEAVE_BACKLOG, wanted)) === 0) await sql.execute(GIVE_UP_TURN, wanted);
}
