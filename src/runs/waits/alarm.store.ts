// Every fetch and heartbeat of the queue passes over the jobs that are not due yet. So a run gets the job that wakes it
// only shortly before its time, and until then has a row that nothing reads.
import { columnsOf, statement, type Database, type Sql } from '../../platform/database/index.js';
import type { Queue } from '../../platform/queue/index.js';
import { Alarm } from './alarm.entity.js';
import { WaitDue } from './wait.entity.js';

export const ALARM_ROUND_SECONDS = 30;
const SOON = `now() + interval '${4 * ALARM_ROUND_SECONDS} seconds'`;
const BATCH = 200;

const SET_IF_FAR = statement(
  `insert into pawl.alarms (run_id, due_at) select :runId::uuid, :dueAt::timestamptz where :dueAt::timestamptz > ${SOON}
   on conflict (run_id) do update set due_at = excluded.due_at`,
);
const TAKE_NEAR = statement(
  `delete from pawl.alarms where run_id = any(array(
     select run_id from pawl.alarms where due_at <= ${SOON} order by due_at limit ${BATCH} for update skip locked))
   returning run_id, due_at`,
  columnsOf(Alarm, 'runId', 'dueAt'),
);

/** An alarm that rings when nothing is due does no harm. */
export async function setAlarm(tx: Sql, queue: Queue, { runId, dueAt }: Alarm): Promise<void> {
  if ((await tx.execute(SET_IF_FAR, { runId, dueAt })) === 0)
    await queue.publish(tx, WaitDue, { runId }, dueAt);
}

export async function queueNearAlarms(database: Database, queue: Queue, signal: AbortSignal): Promise<void> {
  const queueBatch = async (tx: Sql): Promise<number> => {
    const near = await tx.rows(TAKE_NEAR);
    for (const { runId, dueAt } of near) await queue.publish(tx, WaitDue, { runId }, dueAt);
    return near.length;
  };
  while ((await database.transaction(queueBatch)) === BATCH) signal.throwIfAborted();
}
