import { sqlMigration } from './sql-migration.js';

export default sqlMigration('Epilogues1798848000120', {
  up: `
    create table if not exists pawl.epilogues (
      run_id uuid constraint epilogues_pkey primary key
        constraint epilogues_run_fkey references pawl.agent_runs on delete cascade,
      attempt int not null,
      seen json not null
    );`,
  down: 'drop table pawl.epilogues;',
});
