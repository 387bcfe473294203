import { sqlMigration } from './sql-migration.js';

export default sqlMigration('Workflows1798848000030', {
  up: `
    alter table pawl.agent_runs
      add column if not exists workflow text,
      add column if not exists parent_id uuid
        constraint agent_runs_parent_fkey references pawl.agent_runs on delete cascade,
      add column if not exists step text;
    create index if not exists agent_runs_workflow_idx on pawl.agent_runs (environment, workflow, id)
      where workflow is not null;
    create unique index if not exists agent_runs_step_key on pawl.agent_runs (parent_id, step)
      where parent_id is not null;

    create table if not exists pawl.run_bindings (
      run_id uuid constraint run_bindings_run_fkey references pawl.agent_runs on delete cascade,
      agent_id uuid constraint run_bindings_agent_fkey references pawl.agents,
      version_id uuid constraint run_bindings_version_fkey references pawl.agent_versions,
      code text,
      params_schema json,
      constraint run_bindings_pkey primary key (run_id, agent_id)
    );
    create index if not exists run_bindings_version_idx on pawl.run_bindings (version_id);`,
  down: `
    drop table if exists pawl.run_bindings;
    alter table pawl.agent_runs
      drop column if exists workflow, drop column if exists parent_id, drop column if exists step;`,
});
