import { sqlMigration } from './sql-migration.js';

export default sqlMigration('Alarms1798848000097', {
  up: `
    create table if not exists pawl.alarms (
      run_id uuid constraint alarms_pkey primary key constraint alarms_run_fkey references pawl.agent_runs on delete cascade,
      due_at timestamptz not null
    );
    create index if not exists alarms_due_idx on pawl.alarms (due_at);`,
  down: `
    select pawl_queue.add_job('wake-run', json_build_object('runId', run_id), run_at => due_at, flags => '{lane:chores}')
    from pawl.alarms;
    drop table pawl.alarms;`,
});
