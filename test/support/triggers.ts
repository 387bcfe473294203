import type { Client } from './client.js';
import type { TestPawl } from './pawl.js';

export const ECHO = 'import pawl\npawl.output(pawl.params)\n';

const FIRING = 'outcome dueAt missed deliveryId error { code message } run { id params createdBy }';

/** A trigger's history, oldest first. */
export async function firingsOf(
  client: Client,
  field: 'schedules' | 'webhooks',
  name: string,
): Promise<any[]> {
  const { nodes } = await client.query(
    `query ($name: String) { ${field}(name: $name, first: 1) { nodes { firings(first: 200) { nodes { ${FIRING} } } } } }`,
    { name },
  );
  return nodes[0].firings.nodes.reverse();
}

/** Backdates a schedule, and hands its job to the workers `copies` times at once. */
export async function makeDue(pawl: TestPawl, name: string, dueAt = new Date(Date.now() - 1000), copies = 1) {
  await pawl.sql(
    `with due as (update pawl.triggers set due_at = $2 where name = $1 returning id)
     select pawl_queue.add_job('schedule', json_build_object('scheduleId', id)) from due, generate_series(1, $3)`,
    [name, dueAt, copies],
  );
}

/** Makes the jobs of a task that wait for their time due now. */
export const hurry = (pawl: TestPawl, task: string) =>
  pawl.sql(
    `select pawl_queue.reschedule_jobs(array_agg(id), run_at => now())
     from pawl_queue.jobs where task_identifier = $1 and run_at > now()`,
    [task],
  );
