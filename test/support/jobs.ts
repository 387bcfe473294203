import type { TestPawl } from './pawl.js';
import { until } from './until.js';

/** Waits until no job is due or under way, of this task if one is named. */
export const jobsDone = (pawl: TestPawl, task?: string) =>
  until(async () => {
    const left = await pawl.sql(
      `select from (select task_identifier as task from pawl_queue.jobs where run_at <= now()
                    union all select task from pawl.turns where worker_id is not null) as jobs
       where task = coalesce($1, task)`,
      [task],
    );
    return left.length === 0;
  });

/** What a takeover does, with no wait for a heartbeat: each job in this lane that a worker holds goes back into the queue. */
export const takeJobsAway = (pawl: TestPawl, lane: string, runAt = 'now') =>
  pawl.sql(
    `update pawl.turns set worker_id = null, job_id = (pawl_queue.add_job(task, payload, run_at => $2)).id
     where worker_id is not null and lane = $1`,
    [lane, runAt],
  );
