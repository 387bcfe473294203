import { sqlMigration } from './sql-migration.js';

export default sqlMigration('Journal1798848000020', {
  up: `
    alter table pawl.agent_runs
      add column if not exists journal_seal text,
      add column if not exists cost_usd double precision not null default 0,
      add column if not exists used_ms bigint not null default 0;

    create table if not exists pawl.run_journal (
      run_id uuid constraint run_journal_run_fkey references pawl.agent_runs on delete cascade,
      position int,
      attempt int not null,
      type text not null,
      detail json not null,
      body bytea not null,
      created_at timestamptz not null,
      mac text not null,
      constraint run_journal_pkey primary key (run_id, position)
    );

    create or replace function pawl.keep_journal() returns trigger language plpgsql as $$
    begin
      if tg_op = 'DELETE' and not exists (select from pawl.agent_runs where id = old.run_id) then
        return old;
      end if;
      raise exception 'A journal is append-only. It goes only with its run.';
    end $$;
    create or replace trigger run_journal_append_only before update or delete on pawl.run_journal
      for each row execute function pawl.keep_journal();

    create table if not exists pawl.approvals (
      id uuid constraint approvals_pkey primary key,
      run_id uuid not null constraint approvals_run_fkey references pawl.agent_runs on delete cascade,
      environment text not null,
      call int not null,
      uses text not null,
      arguments json not null,
      description text not null,
      allowed_decisions text[] not null,
      status text not null default 'PENDING',
      created_at timestamptz not null default now(),
      expires_at timestamptz,
      decided_by text,
      decided_at timestamptz,
      edited_arguments json,
      comment text,
      constraint approvals_call_key unique (run_id, call)
    );
    create index if not exists approvals_environment_idx on pawl.approvals (environment, id);
    create index if not exists approvals_status_idx on pawl.approvals (environment, status, id);

    create table if not exists pawl.revocations (
      id uuid constraint revocations_pkey primary key,
      environment text not null constraint revocations_environment_fkey references pawl.environments,
      target text not null,
      reason text,
      created_by text not null,
      created_at timestamptz not null default now(),
      lifted_at timestamptz not null default 'infinity'
    );
    create unique index if not exists revocations_target_key on pawl.revocations (environment, lifted_at, target);`,
  down: `
    drop table if exists pawl.revocations, pawl.approvals, pawl.run_journal;
    drop function if exists pawl.keep_journal;
    alter table pawl.agent_runs
      drop column if exists journal_seal, drop column if exists cost_usd, drop column if exists used_ms;`,
});
