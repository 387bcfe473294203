import { sqlMigration } from './sql-migration.js';

// These tables are often empty and then suddenly large, which would leave a cached plan scanning them.
const BY_INDEX = 'set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan';

/** How the functions work together is told in src/platform/queue/turn.entity.ts. */
export default sqlMigration('Turns1798848000060', {
  up: `
    alter table pawl.heartbeats
      add column if not exists worker_id text not null default '',
      add column if not exists draining boolean not null default false,
      add column if not exists started_at timestamptz not null default now();

    create table if not exists pawl.concurrency_limits (
      lane text,
      tenant text,
      owner text,
      max int not null,
      constraint concurrency_limits_pkey primary key (lane, tenant, owner)
    );

    create table if not exists pawl.turns (
      job_id bigint constraint turns_pkey primary key,
      lane text not null,
      tenant text not null,
      owner text not null
    );
    create index if not exists turns_owner_idx on pawl.turns (lane, tenant, owner);

    create table if not exists pawl.backlog (
      lane text,
      tenant text,
      owner text,
      position bigint,
      task text not null,
      payload json not null,
      constraint backlog_pkey primary key (lane, tenant, owner, position)
    );

    create or replace function pawl.tenant_is_full(text, text) returns boolean language plpgsql as $$
    begin
      return exists (
        select from pawl.concurrency_limits where (lane, tenant, owner) = ($1, $2, '')
          and max <= (select count(*) from pawl.turns where (lane, tenant) = ($1, $2)));
    end $$;

    -- Gives the work a turn and a job, unless its owner or its tenant is at the limit.
    create or replace function pawl.admit(work pawl.backlog) returns boolean language plpgsql as $$
    declare
      held int := (select count(*) from pawl.turns where (lane, tenant, owner) = (work.lane, work.tenant, work.owner));
      task int := (select id from pawl_queue._private_tasks where identifier = work.task);
    begin
      if held > 0 and held >= coalesce(
        (select max from pawl.concurrency_limits where (lane, tenant, owner) = (work.lane, work.tenant, work.owner)),
        (select sum(slots) * 3 / 4 from pawl.heartbeats where lane = work.lane and not draining), 0)
      or pawl.tenant_is_full(work.lane, work.tenant) then
        return false;
      end if;
      if task is null then
        insert into pawl_queue._private_tasks (identifier) values (work.task)
        on conflict (identifier) do update set identifier = work.task returning id into task;
      end if;
      -- What add_job does for a plain job, with one statement in place of five.
      -- An owner with nothing under way goes ahead of the busy ones, though not of a job that has waited long.
      with job as (
        insert into pawl_queue._private_jobs (task_id, payload, run_at)
        values (task, work.payload, now() - case held when 0 then interval '10 minutes' else '0' end) returning id)
      insert into pawl.turns select id, work.lane, work.tenant, work.owner from job;
      return true;
    end $$;

    create or replace function pawl.admit_next(text, text, text) returns boolean language plpgsql as $$
    declare
      work pawl.backlog;
    begin
      select * into work from pawl.backlog where (lane, tenant, owner) = ($1, $2, $3) order by position limit 1;
      if not found or not pawl.admit(work) then return false; end if;
      delete from pawl.backlog where (lane, tenant, owner, position) = ($1, $2, $3, work.position);
      return true;
    end $$;

    create or replace function pawl.enqueue(work pawl.backlog, max_backlog int, resumed boolean)
    returns void language plpgsql ${BY_INDEX} as $$
    declare
      head bigint;
      tail bigint;
    begin
      perform pg_advisory_xact_lock(hashtext(work.lane), hashtext(work.tenant));
      select min(position), max(position) into head, tail
      from pawl.backlog where (lane, tenant, owner) = (work.lane, work.tenant, work.owner);
      if head is null and pawl.admit(work) then return; end if;
      if tail - head + 1 >= max_backlog and not resumed then
        perform from pawl.backlog where (lane, tenant, owner) = (work.lane, work.tenant, work.owner)
        offset max_backlog - 1 limit 1;
        if found then raise 'The backlog is full.' using errcode = 'PWL01', detail = max_backlog; end if;
      end if;
      work.position := coalesce(case when resumed then head - 1 else tail + 1 end, 0);
      insert into pawl.backlog select work.*;
    end $$;

    -- Goes round a tenant's owners, from the one after $3, and admits one piece of work from each while any fits.
    create or replace function pawl.advance(text, text, text) returns void language plpgsql ${BY_INDEX} as $$
    declare
      at_owner text := $3;
      moved boolean := true;
    begin
      perform pg_advisory_xact_lock(hashtext($1), hashtext($2));
      while not pawl.tenant_is_full($1, $2) loop
        at_owner := (select min(owner) from pawl.backlog where (lane, tenant) = ($1, $2) and owner > at_owner);
        if at_owner is not null then
          moved := pawl.admit_next($1, $2, at_owner) or moved;
        else
          exit when not moved;
          at_owner := '';
          moved := false;
        end if;
      end loop;
    end $$;

    create or replace function pawl.pass_turn() returns trigger language plpgsql ${BY_INDEX} as $$
    declare
      turn pawl.turns;
    begin
      delete from pawl.turns where job_id = old.id returning * into turn;
      if not found then return null; end if;
      -- If a crash loses this commit, the job runs again and finds its work done. So the lock waits for no disk.
      set local synchronous_commit = off;
      perform pg_advisory_xact_lock(hashtext(turn.lane), hashtext(turn.tenant));
      if exists (select from pawl.concurrency_limits where (lane, tenant, owner) = (turn.lane, turn.tenant, '')) then
        perform pawl.advance(turn.lane, turn.tenant, turn.owner);
      else
        perform pawl.admit_next(turn.lane, turn.tenant, turn.owner);
      end if;
      return null;
    end $$;

    create or replace trigger pass_turn after delete on pawl_queue._private_jobs
      for each row execute function pawl.pass_turn();

    create or replace function pawl.announce_job() returns trigger language plpgsql as $$
    begin
      perform pg_notify('pawl', 'task:' || identifier || E'\\n' || new.id)
      from pawl_queue._private_tasks where id = new.task_id;
      return null;
    end $$;

    create or replace trigger announce_job after insert or update of id, run_at on pawl_queue._private_jobs
      for each row when (new.run_at <= now()) execute function pawl.announce_job();`,
  down: `
    select pawl_queue.add_job(task, payload) from pawl.backlog order by position;
    drop function pawl.announce_job, pawl.pass_turn, pawl.advance, pawl.enqueue, pawl.admit_next, pawl.admit, pawl.tenant_is_full cascade;
    drop table pawl.backlog, pawl.turns, pawl.concurrency_limits;
    alter table pawl.heartbeats drop column worker_id, drop column draining, drop column started_at;`,
});
