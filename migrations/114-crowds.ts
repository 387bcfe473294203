import { sqlMigration } from './sql-migration.js';

const admit = (conditions: string, flags: string): string => `
  create or replace function pawl.admit(work pawl.backlog) returns boolean language plpgsql as $$
  declare
    held int;
    undelivered int;
    needs text[];
  begin
    select count(*), count(*) filter (where worker_id is null) into held, undelivered
    from pawl.turns where (lane, tenant, owner) = (work.lane, work.tenant, work.owner);
    if held > 0 and held >= coalesce(
      (select max from pawl.concurrency_limits where (lane, tenant, owner) = (work.lane, work.tenant, work.owner)),
      (select sum((slots ->> work.lane)::int) * 3 / 4 from pawl.heartbeats where not draining), 0)
    or ${conditions} or pawl.tenant_is_full(work.lane, work.tenant) then
      return false;
    end if;
    needs := ${flags};
    -- An owner with nothing under way goes ahead of the busy ones, though not of a job that has waited long.
    insert into pawl.turns (job_id, lane, tenant, owner, needs)
    select id, work.lane, work.tenant, work.owner, needs from pawl_queue.add_job(
      work.task, work.payload, flags => needs || ('lane:' || work.lane),
      run_at => now() - case held when 0 then interval '10 minutes' else '0' end);
    return true;
  end $$;`;

/**
 * An owner may now have a thousand jobs under way. Only a few of them wait in the queue at a time, so that owners
 * take turns, and those beyond its twelfth are flagged as needing room to spare.
 */
export default sqlMigration('Crowds1798848000114', {
  up: `
    ${admit('undelivered >= 16', `case when held >= 12 then array['room:' || work.lane] else '{}' end`)}

    create or replace function pawl.refill(text, text, text) returns void language plpgsql
    set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
    begin
      perform pg_advisory_xact_lock(hashtext($1), hashtext($2));
      while pawl.admit_next($1, $2, $3) loop end loop;
    end $$;`,
  down: `
    drop function pawl.refill;
    ${admit('false', `'{}'`)}`,
});
