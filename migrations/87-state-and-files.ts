import { sqlMigration } from './sql-migration.js';

export default sqlMigration('StateAndFiles1798848000087', {
  up: `
    alter table pawl.agent_runs
      add column if not exists session text,
      add column if not exists waits_for_session boolean not null default false,
      add column if not exists read_candidate_id uuid;
    create index if not exists agent_runs_session_idx on pawl.agent_runs (agent_id, session, id)
      where session is not null;
    create index if not exists agent_runs_session_line_idx on pawl.agent_runs (agent_id, session, created_at)
      where session is not null and finished_at is null;
    create index if not exists agent_runs_read_candidate_idx on pawl.agent_runs (read_candidate_id)
      where read_candidate_id is not null;

    create table if not exists pawl.state_scopes (
      agent_id uuid not null constraint state_scopes_agent_fkey references pawl.agents on delete cascade,
      session text collate "C" not null,
      keys int not null default 0,
      bytes double precision not null default 0,
      updated_at timestamptz not null default now(),
      constraint state_scopes_pkey primary key (agent_id, session)
    );
    create table if not exists pawl.state_entries (
      agent_id uuid not null constraint state_entries_agent_fkey references pawl.agents on delete cascade,
      session text collate "C" not null,
      key text collate "C" not null,
      json text,
      bytes int not null,
      version_id uuid,
      run_id uuid not null,
      updated_at timestamptz not null default now(),
      constraint state_entries_pkey primary key (agent_id, session, key)
    );
    create index if not exists state_entries_version_idx on pawl.state_entries (version_id);

    create table if not exists pawl.files (
      id uuid constraint files_pkey primary key,
      environment text not null constraint files_environment_fkey references pawl.environments on delete cascade,
      name text not null,
      bytes double precision not null,
      digest text not null,
      created_at timestamptz not null default now()
    );
    create index if not exists files_digest_idx on pawl.files (digest);
    create table if not exists pawl.run_files (
      run_id uuid not null constraint run_files_run_fkey references pawl.agent_runs on delete cascade,
      position int not null,
      file_id uuid not null constraint run_files_file_fkey references pawl.files,
      param text,
      constraint run_files_pkey primary key (run_id, position)
    );
    create index if not exists run_files_file_idx on pawl.run_files (file_id);`,
  down: `
    drop table pawl.run_files, pawl.files, pawl.state_entries, pawl.state_scopes;
    alter table pawl.agent_runs drop column session, drop column waits_for_session, drop column read_candidate_id;`,
});
