import { sqlMigration } from './sql-migration.js';

export default sqlMigration('Triggers1798848000031', {
  up: `
    create table if not exists pawl.triggers (
      id uuid constraint triggers_pkey primary key,
      environment text not null constraint triggers_environment_fkey references pawl.environments,
      name text not null,
      kind text not null,
      agent text,
      workflow text,
      config json not null,
      paused boolean not null default false,
      due_at timestamptz,
      token_hash text constraint triggers_token_key unique,
      key_ids uuid[] not null,
      created_by text not null,
      created_at timestamptz not null default now(),
      constraint triggers_name_key unique (environment, name),
      constraint triggers_target_check check ((agent is null) <> (workflow is null))
    );

    create table if not exists pawl.firings (
      id uuid constraint firings_pkey primary key,
      trigger_id uuid not null constraint firings_trigger_fkey references pawl.triggers on delete cascade,
      outcome text not null,
      run_id uuid constraint firings_run_fkey references pawl.agent_runs on delete set null,
      error json,
      due_at timestamptz,
      missed int not null default 0,
      delivery_id text,
      created_at timestamptz not null default now()
    );
    create index if not exists firings_trigger_idx on pawl.firings (trigger_id, id);
    create index if not exists firings_run_idx on pawl.firings (run_id) where run_id is not null;
    create unique index if not exists firings_due_key on pawl.firings (trigger_id, due_at)
      where due_at is not null;
    create unique index if not exists firings_delivery_key on pawl.firings (trigger_id, delivery_id)
      where delivery_id is not null and outcome = 'STARTED';`,
  down: `drop table if exists pawl.firings, pawl.triggers;`,
});
