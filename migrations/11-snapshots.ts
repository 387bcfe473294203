import { sqlMigration } from './sql-migration.js';

/** Runs that exist keep a null digest, which grants nothing. */
export default sqlMigration('Snapshots1798848000011', {
  up: `
    create table if not exists pawl.artifacts (
      digest text constraint artifacts_pkey primary key,
      format_version text not null,
      payload bytea not null
    );

    create table if not exists pawl.snapshots (
      digest text constraint snapshots_pkey primary key,
      format_version text not null,
      compiler_version text not null,
      environment text not null constraint snapshots_environment_fkey references pawl.environments,
      graph_digest text not null constraint snapshots_graph_fkey references pawl.artifacts,
      manifest_digest text not null constraint snapshots_manifest_fkey references pawl.artifacts,
      schema_bundle_digest text constraint snapshots_schema_bundle_fkey references pawl.artifacts
    );

    create table if not exists pawl.current_snapshots (
      environment text constraint current_snapshots_pkey primary key
        constraint current_snapshots_environment_fkey references pawl.environments,
      digest text not null constraint current_snapshots_digest_fkey references pawl.snapshots
    );

    create or replace function pawl.refuse_snapshot_update() returns trigger language plpgsql as $$
      begin raise exception 'The rows of pawl.% are immutable.', tg_table_name; end $$;
    create or replace trigger artifacts_immutable before update on pawl.artifacts
      for each row execute function pawl.refuse_snapshot_update();
    create or replace trigger snapshots_immutable before update on pawl.snapshots
      for each row execute function pawl.refuse_snapshot_update();

    alter table pawl.agent_runs add column if not exists snapshot_digest text
      constraint agent_runs_snapshot_fkey references pawl.snapshots;`,
  down: `
    alter table pawl.agent_runs drop column if exists snapshot_digest;
    drop table if exists pawl.current_snapshots, pawl.snapshots, pawl.artifacts;
    drop function if exists pawl.refuse_snapshot_update;`,
});
