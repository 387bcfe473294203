import { QUEUE_SCHEMA } from '../database/data-source.js';
import type { Sql } from '../database/database.js';

const JOBS = `${QUEUE_SCHEMA}._private_jobs`;

/** An SQL condition that is false once the job has been taken from its worker. */
export const jobIsHeld = (parameter: string): string =>
  `exists (select from ${JOBS} where id = ${parameter})`;

/**
 * Puts jobs back under new ids. graphile-worker's own unlock keeps the id, and it deletes a finished job without
 * asking who holds it: a worker that was only frozen would then delete the job from under its successor.
 */
const requeue = (condition: string, refund = 0): string =>
  `with taken as (select id as old_id from ${JOBS} where locked_at is not null and ${condition} for update skip locked),
   renewed as (
     update ${JOBS} set id = default, locked_at = null, locked_by = null, attempts = attempts - ${refund}
     from taken where id = old_id returning id, old_id),
   moved as (update pawl.turns set job_id = id from renewed where job_id = old_id)
   select from renewed`;

/** For jobs that did not fail: their try is not counted. */
export async function handBack(sql: Sql, jobIds: string[]): Promise<void> {
  await sql.execute(requeue('id = any($1)', 1), [jobIds]);
}

/** Frees the jobs of workers that fell silent, and says how many. graphile-worker alone would wait four hours. */
export async function takeOverFromSilent(sql: Sql, timeoutSeconds: number): Promise<number> {
  const longAgo = 'now() - make_interval(secs => $1)';
  await sql.execute(`delete from pawl.heartbeats where seen_at < ${longAgo}`, [timeoutSeconds]);
  return sql.execute(
    requeue(`locked_at < ${longAgo} and locked_by not in (select pool_id from pawl.heartbeats)`),
    [timeoutSeconds],
  );
}

export async function jobsLockedBy(sql: Sql, poolIds: string[]): Promise<Set<string>> {
  const jobs = await sql.rows<{ id: string }>(`select id from ${JOBS} where locked_by = any($1)`, [poolIds]);
  return new Set(jobs.map(({ id }) => id));
}
