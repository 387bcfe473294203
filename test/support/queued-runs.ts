import { AttemptsService, failed, RunStatus } from '../../src/runs/index.js';
import type { TestPawl } from './pawl.js';

/** From now on no worker gets a run, so that the test decides when and how each one ends. */
export async function leaveRunsQueued(pawl: TestPawl) {
  await pawl.sql(`
    create function pawl.drop_run_job() returns trigger language plpgsql as $$ begin
      return case when (select identifier from pawl_queue._private_tasks where id = new.task_id) <> 'run' then new end;
    end $$`);
  await pawl.sql(`
    create trigger drop_run_job before insert on pawl_queue._private_jobs
    for each row execute function pawl.drop_run_job()`);
}

/** It succeeds, unless an error's code is given. */
export async function endRun(pawl: TestPawl, { id }: { id: string }, code?: string) {
  const attempts = pawl.get(AttemptsService);
  const ending = code
    ? failed(code, 'The test says so.')
    : ({ status: RunStatus.SUCCEEDED, output: 1 } as const);
  await attempts.finish((await attempts.claim(id))!, ending);
}
