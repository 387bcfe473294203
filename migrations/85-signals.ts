import { sqlMigration } from './sql-migration.js';

export default sqlMigration('Signals1798848000085', {
  up: `
    create table if not exists pawl.run_signals (
      run_id uuid constraint run_signals_run_fkey references pawl.agent_runs on delete cascade,
      position int,
      name text not null,
      payload json not null,
      idempotency_key text,
      created_by text not null,
      created_at timestamptz not null default now(),
      taken_by int,
      constraint run_signals_pkey primary key (run_id, position),
      constraint run_signals_idempotency_key unique (run_id, name, idempotency_key)
    );
    create index if not exists run_signals_taken_idx on pawl.run_signals (run_id, taken_by, name, position);

    create table if not exists pawl.run_callbacks (
      token_digest text constraint run_callbacks_pkey primary key,
      run_id uuid not null constraint run_callbacks_run_fkey references pawl.agent_runs on delete cascade,
      name text not null
    );
    create index if not exists run_callbacks_run_idx on pawl.run_callbacks (run_id);

    alter table pawl.run_bindings add column if not exists started int not null default 0;
    alter table pawl.agent_runs add column if not exists reserved_usd double precision not null default 0;`,
  down: `
    drop table if exists pawl.run_signals, pawl.run_callbacks;
    alter table pawl.run_bindings drop column if exists started;
    alter table pawl.agent_runs drop column if exists reserved_usd;`,
});
