import RunStats from './41-run-stats.js';
import { sqlMigration } from './sql-migration.js';

const SHARED = `id, run_id, environment, call, uses, arguments, description, allowed_decisions, status, created_at,
  expires_at, decided_by, decided_at, comment`;

/** The approvals of one suspension were created together, and it lasted until the last of them was decided. */
const SUSPENSIONS = `(select run_id, created_at, max(decided_at) as ended_at, bool_or(status = 'PENDING') as is_open
  from pawl.approvals group by run_id, created_at) as suspension`;

const dropJobs = (tasks: string): string => `
  select pawl_queue.complete_jobs(array(select id from pawl_queue.jobs where task_identifier in (${tasks})));
  delete from pawl.turns where task in (${tasks});`;

/** Moves approvals, and the workflows that wait for a child, onto one table of waits. */
export default sqlMigration('Waits1798848000084', {
  up: `
    alter table pawl.agent_runs
      add column if not exists lineage uuid[] not null default '{}',
      add column if not exists parked_at timestamptz,
      add column if not exists suspended_ms double precision not null default 0;
    update pawl.agent_runs set lineage = array[parent_id] where parent_id is not null and lineage = '{}';
    create index if not exists agent_runs_lineage_idx on pawl.agent_runs (lineage) where parent_id is not null;
    create index if not exists agent_runs_open_child_idx on pawl.agent_runs (parent_id, status)
      where parent_id is not null and finished_at is null;

    create table if not exists pawl.waits (
      id uuid constraint waits_pkey primary key,
      run_id uuid not null constraint waits_run_fkey references pawl.agent_runs on delete cascade,
      environment text not null,
      kind text not null,
      call int,
      uses text not null,
      subject text,
      arguments json not null,
      description text not null,
      allowed_decisions text[] not null,
      status text not null default 'PENDING',
      created_at timestamptz not null default now(),
      expires_at timestamptz,
      decided_by text,
      decided_at timestamptz,
      comment text,
      answer json,
      error json,
      seal text,
      constraint waits_call_key unique (run_id, call)
    );
    create index if not exists waits_pending_idx on pawl.waits (run_id, kind, subject) where status = 'PENDING';
    create index if not exists waits_environment_idx on pawl.waits (environment, id)
      where kind in ('APPROVAL', 'QUESTION');
    create index if not exists waits_status_idx on pawl.waits (environment, status, id)
      where kind in ('APPROVAL', 'QUESTION');

    do $$ begin
      if to_regclass('pawl.approvals') is null then return; end if;
      insert into pawl.waits (kind, answer, ${SHARED}) select 'APPROVAL', edited_arguments, ${SHARED} from pawl.approvals;
      update pawl.waits set status = 'WITHDRAWN' from pawl.agent_runs run
      where run.id = run_id and waits.status = 'PENDING' and finished_at is not null;

      update pawl.agent_runs set parked_at = open_since, suspended_ms = coalesce(ms, 0)
      from (select run_id, max(created_at) filter (where is_open) as open_since,
              extract(epoch from sum(ended_at - created_at) filter (where not is_open)) * 1000 as ms
            from ${SUSPENSIONS} group by run_id) as past
      where id = run_id and finished_at is null;

      insert into pawl.waits (id, run_id, environment, kind, uses, subject, arguments, description, allowed_decisions, created_at)
      select id, parent_id, environment, 'CHILD', 'step.' || step, id, '{}', '', '{}', created_at
      from pawl.agent_runs where parent_id is not null and finished_at is null and step is not null on conflict do nothing;
      update pawl.agent_runs run set parked_at = waits.created_at from pawl.waits
      where run.id = run_id and kind = 'CHILD' and waits.status = 'PENDING' and finished_at is null;

      perform pawl_queue.add_job('wake-run', json_build_object('runId', run_id), run_at => expires_at, flags => '{lane:chores}')
      from pawl.waits where status = 'PENDING' and expires_at is not null;
      drop table pawl.approvals;
    end $$;
    ${dropJobs(`'expire-approval', 'withdraw-approvals'`)}

    create or replace function pawl.note_run_ending() returns trigger language plpgsql as $$
    begin
      insert into pawl.run_endings (run_id, environment, agent_id, version_id, status, ended_at, duration_ms, cost_usd)
      values (new.id, new.environment, new.agent_id, new.version_id, new.status, new.finished_at,
        extract(epoch from new.finished_at - new.started_at) * 1000 - new.suspended_ms, new.cost_usd)
      on conflict do nothing;
      return null;
    end $$;`,
  down: `
    create table pawl.approvals (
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
    create index approvals_environment_idx on pawl.approvals (environment, id);
    create index approvals_status_idx on pawl.approvals (environment, status, id);
    insert into pawl.approvals (edited_arguments, ${SHARED}) select answer, ${SHARED} from pawl.waits where kind = 'APPROVAL';
    ${dropJobs(`'wake-run'`)}
    select pawl_queue.add_job('expire-approval', json_build_object('approvalId', id), run_at => expires_at, flags => '{lane:chores}')
    from pawl.approvals where status = 'PENDING' and expires_at is not null;
    drop table pawl.waits;
    drop index pawl.agent_runs_open_child_idx;
    alter table pawl.agent_runs drop column lineage, drop column parked_at, drop column suspended_ms;`,
  restores: RunStats,
});
