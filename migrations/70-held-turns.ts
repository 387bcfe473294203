import { sqlMigration } from './sql-migration.js';
import Turns from './60-turns.js';

// These tables are often empty and then suddenly large, which would leave a cached plan scanning them.
const BY_INDEX = 'set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan';

/**
 * Moves a worker's hold on a job into Pawl's own rows. The jobs themselves stay as they are.
 * How the functions work together is told in src/platform/queue/admission.ts.
 */
export default sqlMigration('HeldTurns1798848000070', {
  up: `
    drop function if exists pawl.announce_job(), pawl.pass_turn() cascade;
    drop function if exists pawl.enqueue(pawl.backlog, int, boolean);

    -- Its rows mean nothing after a few seconds.
    drop table pawl.heartbeats;
    create table pawl.heartbeats (
      worker_id text constraint heartbeats_pkey primary key,
      host text not null,
      pid int not null,
      slots json not null,
      lacks json not null,
      draining boolean not null,
      started_at timestamptz not null,
      seen_at timestamptz not null default now()
    );

    alter table pawl.turns
      alter column tenant drop not null,
      alter column owner drop not null,
      add column if not exists worker_id text,
      add column if not exists task text,
      add column if not exists payload json,
      add column if not exists failures int not null default 0,
      add column if not exists needs text[] not null default '{}',
      add column if not exists cause text;

    -- A run or a build is taken only with a turn. One that was queued before there were turns has none.
    insert into pawl.turns (job_id, lane)
    select id, case task_identifier when 'run' then 'runs' else 'builds' end
    from pawl_queue.jobs where task_identifier in ('run', 'deploy', 'rebuild') on conflict do nothing;

    alter table pawl.backlog
      add column if not exists fresh boolean not null default true,
      drop constraint backlog_pkey,
      add constraint backlog_pkey primary key (lane, tenant, owner, fresh, position);

    -- Gives the work a turn and a job, unless its owner or its tenant is at the limit.
    create or replace function pawl.admit(work pawl.backlog) returns boolean language plpgsql as $$
    declare
      held int := (select count(*) from pawl.turns where (lane, tenant, owner) = (work.lane, work.tenant, work.owner));
    begin
      if held > 0 and held >= coalesce(
        (select max from pawl.concurrency_limits where (lane, tenant, owner) = (work.lane, work.tenant, work.owner)),
        (select sum((slots ->> work.lane)::int) * 3 / 4 from pawl.heartbeats where not draining), 0)
      or pawl.tenant_is_full(work.lane, work.tenant) then
        return false;
      end if;
      -- An owner with nothing under way goes ahead of the busy ones, though not of a job that has waited long.
      insert into pawl.turns (job_id, lane, tenant, owner)
      select id, work.lane, work.tenant, work.owner from pawl_queue.add_job(
        work.task, work.payload, flags => array['lane:' || work.lane],
        run_at => now() - case held when 0 then interval '10 minutes' else '0' end);
      return true;
    end $$;

    create or replace function pawl.admit_next(text, text, text) returns boolean language plpgsql as $$
    declare
      work pawl.backlog;
    begin
      select * into work from pawl.backlog where (lane, tenant, owner) = ($1, $2, $3) order by fresh, position limit 1;
      if not found or not pawl.admit(work) then return false; end if;
      delete from pawl.backlog where (lane, tenant, owner, fresh, position) = ($1, $2, $3, work.fresh, work.position);
      return true;
    end $$;

    -- Only withdrawn work leaves gaps, so the two ends bound the length, and rows are seldom counted.
    create or replace function pawl.assert_room(text, text, text, max_backlog int)
    returns void language plpgsql ${BY_INDEX} as $$
    begin
      if (select max(position) - min(position) + 1 from pawl.backlog
          where (lane, tenant, owner, fresh) = ($1, $2, $3, true)) >= max_backlog then
        perform from pawl.backlog where (lane, tenant, owner, fresh) = ($1, $2, $3, true) offset max_backlog - 1 limit 1;
        if found then raise 'The backlog is full.' using errcode = 'PWL01', detail = max_backlog; end if;
      end if;
    end $$;

    -- With no limit, the work is never refused.
    create or replace function pawl.enqueue(work pawl.backlog, max_backlog int)
    returns void language plpgsql ${BY_INDEX} as $$
    begin
      perform pg_advisory_xact_lock(hashtext(work.lane), hashtext(work.tenant));
      perform from pawl.backlog where (lane, tenant, owner) = (work.lane, work.tenant, work.owner) limit 1;
      if not found and pawl.admit(work) then return; end if;
      perform pawl.assert_room(work.lane, work.tenant, work.owner, max_backlog);
      select coalesce(max(position) + 1, 0) into work.position
      from pawl.backlog where (lane, tenant, owner, fresh) = (work.lane, work.tenant, work.owner, work.fresh);
      insert into pawl.backlog select work.*;
    end $$;

    -- Ends the turn of job $1, if worker $2 holds it, and gives it to whoever is next.
    create or replace function pawl.pass_turn(bigint, text) returns void language plpgsql ${BY_INDEX} as $$
    declare
      turn pawl.turns;
    begin
      delete from pawl.turns where job_id = $1 and worker_id is not distinct from $2 returning * into turn;
      if turn.owner is null then return; end if;
      perform pg_advisory_xact_lock(hashtext(turn.lane), hashtext(turn.tenant));
      if exists (select from pawl.concurrency_limits where (lane, tenant, owner) = (turn.lane, turn.tenant, '')) then
        perform pawl.advance(turn.lane, turn.tenant, turn.owner);
      else
        perform pawl.admit_next(turn.lane, turn.tenant, turn.owner);
      end if;
    end $$;`,
  down: `
    update pawl.turns set job_id = (pawl_queue.add_job(task, payload)).id where worker_id is not null;
    delete from pawl.turns where owner is null;
    alter table pawl.turns
      alter column tenant set not null,
      alter column owner set not null,
      drop column worker_id, drop column task, drop column payload,
      drop column failures, drop column needs, drop column cause;

    drop function pawl.pass_turn(bigint, text), pawl.enqueue(pawl.backlog, int), pawl.assert_room;
    alter table pawl.backlog drop constraint backlog_pkey;
    update pawl.backlog set position = position - 1e12 where not fresh;
    alter table pawl.backlog drop column fresh, add constraint backlog_pkey primary key (lane, tenant, owner, position);

    drop table pawl.heartbeats;
    create table pawl.heartbeats (
      pool_id text constraint heartbeats_pkey primary key,
      host text not null,
      pid int not null,
      lane text not null,
      slots int not null,
      seen_at timestamptz not null default now()
    );`,
  restores: Turns,
});
