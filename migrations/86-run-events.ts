import { sqlMigration } from './sql-migration.js';

export default sqlMigration('RunEvents1798848000086', {
  up: `
    create table if not exists pawl.run_events (
      run_id uuid not null constraint run_events_run_fkey references pawl.agent_runs on delete cascade,
      position int not null,
      value json not null,
      bytes int not null,
      replaces_from int,
      constraint run_events_pkey primary key (run_id, position)
    );`,
  down: 'drop table pawl.run_events;',
});
