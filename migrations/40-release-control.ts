import { sqlMigration } from './sql-migration.js';

export default sqlMigration('ReleaseControl1798848000040', {
  up: `
    alter table pawl.agents
      add column if not exists canary_version_id uuid constraint agents_canary_version_fkey references pawl.agent_versions,
      add column if not exists canary_slots int,
      add column if not exists archived_at timestamptz;

    alter table pawl.agent_versions
      add column if not exists stage text,
      add column if not exists canary jsonb,
      add column if not exists served_at timestamptz,
      add column if not exists rebuild_started_at timestamptz,
      add column if not exists rebuild_failure json;
    create index if not exists agent_versions_rebuild_idx on pawl.agent_versions (rebuild_started_at)
      where rebuild_started_at is not null;

    -- A deploy should not wait for a disk to make a claim. At worst, a lost one has an image built again.
    create unlogged table if not exists pawl.blob_claims (
      digest text constraint blob_claims_pkey primary key,
      claimed_at timestamptz not null default now()
    );

    alter table pawl.agent_runs add column if not exists canary boolean not null default false;
    create index if not exists agent_runs_canary_idx on pawl.agent_runs (version_id, id) where canary;
    create index if not exists agent_runs_unfinished_idx on pawl.agent_runs (agent_id, version_id)
      where finished_at is null;`,
  down: `
    drop table if exists pawl.blob_claims;
    drop index if exists pawl.agent_runs_unfinished_idx;
    alter table pawl.agent_runs drop column if exists canary;
    alter table pawl.agent_versions
      drop column if exists rebuild_failure,
      drop column if exists rebuild_started_at,
      drop column if exists served_at,
      drop column if exists canary,
      drop column if exists stage;
    alter table pawl.agents
      drop column if exists archived_at,
      drop column if exists canary_slots,
      drop column if exists canary_version_id;`,
});
