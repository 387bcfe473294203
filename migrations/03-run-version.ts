import { sqlMigration } from './sql-migration.js';

/** Runs that exist keep a null version, as every run of the legacy path does. */
export default sqlMigration('RunVersion1798848000003', {
  up: `
    alter table pawl.agent_runs
      add column if not exists version_id uuid constraint agent_runs_version_fkey references pawl.agent_versions;
    create index if not exists agent_runs_version_idx on pawl.agent_runs (version_id, id);`,
  down: `alter table pawl.agent_runs drop column if exists version_id;`,
});
