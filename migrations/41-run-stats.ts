import { sqlMigration } from './sql-migration.js';

/** The approvals of one suspension are created together, and it lasts until the last of them is decided. */
const suspendedTimeOf = (run: string): string =>
  `(select coalesce(sum(wait), '0') from (
      select max(coalesce(decided_at, ${run}.finished_at)) - created_at as wait
      from pawl.approvals where run_id = ${run}.id group by created_at) as suspensions)`;

const endingOf = (run: string): string =>
  `insert into pawl.run_endings (run_id, environment, agent_id, version_id, status, ended_at, duration_ms, cost_usd)
   select ${run}.id, ${run}.environment, ${run}.agent_id, ${run}.version_id, ${run}.status, ${run}.finished_at,
          extract(epoch from ${run}.finished_at - ${run}.started_at - ${suspendedTimeOf(run)}) * 1000,
          ${run}.cost_usd`;

/** However a run ends, it appends one narrow row, so runs that end together wait for nothing. */
export default sqlMigration('RunStats1798848000041', {
  up: `
    create table if not exists pawl.run_endings (
      run_id uuid constraint run_endings_pkey primary key,
      environment text not null,
      agent_id uuid,
      version_id uuid,
      status text not null,
      ended_at timestamptz not null,
      duration_ms double precision,
      cost_usd double precision not null
    );

    create table if not exists pawl.run_rollups (
      subject text,
      span text,
      starts_at timestamptz,
      counts jsonb not null,
      constraint run_rollups_pkey primary key (subject, span, starts_at)
    );

    create or replace function pawl.note_run_ending() returns trigger language plpgsql as $$
      begin ${endingOf('new')} on conflict do nothing; return null; end $$;
    create or replace trigger agent_runs_ended after update of finished_at on pawl.agent_runs for each row
      when (old.finished_at is null and new.finished_at is not null) execute function pawl.note_run_ending();
    create or replace trigger agent_runs_inserted_ended after insert on pawl.agent_runs for each row
      when (new.finished_at is not null) execute function pawl.note_run_ending();

    ${endingOf('earlier')} from pawl.agent_runs earlier
    where finished_at is not null and not exists (select from pawl.run_rollups) on conflict do nothing;`,
  down: `
    drop function if exists pawl.note_run_ending cascade;
    drop table if exists pawl.run_rollups, pawl.run_endings;`,
});
