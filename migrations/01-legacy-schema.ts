import { sqlMigration } from './sql-migration.js';

export default sqlMigration('LegacySchema1798848000001', {
  up: `
    create table if not exists pawl.environments (
      name text constraint environments_pkey primary key,
      created_at timestamptz not null default now()
    );
    insert into pawl.environments (name) values ('default') on conflict do nothing;

    create table if not exists pawl.api_keys (
      id uuid constraint api_keys_pkey primary key,
      environment text not null constraint api_keys_environment_fkey references pawl.environments,
      name text not null,
      hash text not null constraint api_keys_hash_key unique,
      scopes text[] not null,
      created_at timestamptz not null default now(),
      revoked_at timestamptz
    );

    create table if not exists pawl.changes (
      id uuid constraint changes_pkey primary key,
      environment text,
      actor text not null,
      action text not null,
      subject text not null,
      detail json not null,
      created_at timestamptz not null default now()
    );
    create index if not exists changes_environment_idx on pawl.changes (environment, id);
    create index if not exists changes_subject_idx on pawl.changes (environment, subject, id);

    create table if not exists pawl.flags (
      name text constraint flags_pkey primary key,
      enabled boolean not null
    );

    create table if not exists pawl.heartbeats (
      pool_id text constraint heartbeats_pkey primary key,
      host text not null,
      pid int not null,
      lane text not null,
      slots int not null,
      seen_at timestamptz not null default now()
    );

    create table if not exists pawl.agents (
      id uuid constraint agents_pkey primary key,
      environment text not null constraint agents_environment_fkey references pawl.environments,
      name text not null,
      runtime text not null,
      code text,
      params_schema json,
      created_at timestamptz not null default now(),
      constraint agents_name_key unique (environment, name)
    );

    create table if not exists pawl.agent_runs (
      id uuid constraint agent_runs_pkey primary key,
      environment text not null constraint agent_runs_environment_fkey references pawl.environments,
      agent_id uuid constraint agent_runs_agent_fkey references pawl.agents,
      code text,
      params json not null,
      status text not null default 'QUEUED',
      attempt int not null default 0,
      cancel_requested boolean not null default false,
      output json,
      error json,
      idempotency_key text,
      request_digest text,
      created_by text not null,
      created_at timestamptz not null default now(),
      started_at timestamptz,
      finished_at timestamptz,
      constraint agent_runs_finished_check
        check ((finished_at is null) = (status in ('QUEUED', 'RUNNING', 'SUSPENDED')))
    );
    create index if not exists agent_runs_environment_idx on pawl.agent_runs (environment, id);
    create index if not exists agent_runs_agent_idx on pawl.agent_runs (agent_id, id);
    create index if not exists agent_runs_status_idx on pawl.agent_runs (environment, status, id)
      where status <> 'SUCCEEDED';
    create unique index if not exists agent_runs_idempotency_key on pawl.agent_runs (environment, idempotency_key)
      where idempotency_key is not null;

    create table if not exists pawl.run_logs (
      run_id uuid constraint run_logs_run_fkey references pawl.agent_runs on delete cascade,
      position int,
      chunk bytea not null,
      constraint run_logs_pkey primary key (run_id, position)
    );`,
  down: `
    drop table if exists pawl.run_logs, pawl.agent_runs, pawl.agents, pawl.heartbeats, pawl.flags, pawl.changes,
      pawl.api_keys, pawl.environments;`,
});
