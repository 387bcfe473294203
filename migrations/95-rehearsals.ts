import { sqlMigration } from './sql-migration.js';

export default sqlMigration('Rehearsals1798848000095', {
  up: `
    alter table pawl.agent_runs add column if not exists pinned boolean not null default false;
    create index if not exists agent_runs_pinned_idx on pawl.agent_runs (agent_id, id) where pinned;

    create table if not exists pawl.rehearsals (
      id uuid not null constraint rehearsals_pkey primary key,
      version_id uuid not null constraint rehearsals_version_fkey references pawl.agent_versions on delete cascade,
      at_deploy boolean not null default false,
      run_ids uuid[] not null,
      max_cost_usd double precision,
      spent_usd double precision not null default 0,
      created_by text not null,
      created_at timestamptz not null default now(),
      finished_at timestamptz
    );
    create index if not exists rehearsals_version_idx on pawl.rehearsals (version_id, id);

    create table if not exists pawl.rehearsal_cases (
      rehearsal_id uuid not null constraint rehearsal_cases_rehearsal_fkey references pawl.rehearsals on delete cascade,
      run_id uuid not null constraint rehearsal_cases_run_fkey references pawl.agent_runs on delete cascade,
      verdict text not null,
      pinned boolean not null,
      mended boolean not null,
      details json not null,
      constraint rehearsal_cases_pkey primary key (rehearsal_id, run_id)
    );
    create index if not exists rehearsal_cases_run_idx on pawl.rehearsal_cases (run_id);`,
  down: `
    drop table pawl.rehearsal_cases, pawl.rehearsals;
    alter table pawl.agent_runs drop column pinned;`,
});
