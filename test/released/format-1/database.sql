-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA pawl;


CREATE SCHEMA pawl_queue;


CREATE TYPE pawl_queue.job_spec AS (
	identifier text,
	payload json,
	queue_name text,
	run_at timestamp with time zone,
	max_attempts smallint,
	job_key text,
	priority smallint,
	flags text[]
);


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE pawl.backlog (
    lane text NOT NULL,
    tenant text NOT NULL,
    owner text NOT NULL,
    "position" bigint NOT NULL,
    task text NOT NULL,
    payload json NOT NULL
);


CREATE FUNCTION pawl.admit(work pawl.backlog) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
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


CREATE FUNCTION pawl.admit_next(text, text, text) RETURNS boolean
    LANGUAGE plpgsql
    AS $_$
    declare
      work pawl.backlog;
    begin
      select * into work from pawl.backlog where (lane, tenant, owner) = ($1, $2, $3) order by position limit 1;
      if not found or not pawl.admit(work) then return false; end if;
      delete from pawl.backlog where (lane, tenant, owner, position) = ($1, $2, $3, work.position);
      return true;
    end $_$;


CREATE FUNCTION pawl.advance(text, text, text) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $_$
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
    end $_$;


CREATE FUNCTION pawl.announce_job() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
    begin
      perform pg_notify('pawl', 'task:' || identifier || E'\n' || new.id)
      from pawl_queue._private_tasks where id = new.task_id;
      return null;
    end $$;


CREATE FUNCTION pawl.enqueue(work pawl.backlog, max_backlog integer, resumed boolean) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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


CREATE FUNCTION pawl.keep_journal() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
    begin
      if tg_op = 'DELETE' and not exists (select from pawl.agent_runs where id = old.run_id) then
        return old;
      end if;
      raise exception 'A journal is append-only. It goes only with its run.';
    end $$;


CREATE FUNCTION pawl.note_run_ending() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
      begin insert into pawl.run_endings (run_id, environment, agent_id, version_id, status, ended_at, duration_ms, cost_usd)
   select new.id, new.environment, new.agent_id, new.version_id, new.status, new.finished_at,
          extract(epoch from new.finished_at - new.started_at - (select coalesce(sum(wait), '0') from (
      select max(coalesce(decided_at, new.finished_at)) - created_at as wait
      from pawl.approvals where run_id = new.id group by created_at) as suspensions)) * 1000,
          new.cost_usd on conflict do nothing; return null; end $$;


CREATE FUNCTION pawl.pass_turn() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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


CREATE FUNCTION pawl.refuse_snapshot_update() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
      begin raise exception 'The rows of pawl.% are immutable.', tg_table_name; end $$;


CREATE FUNCTION pawl.tenant_is_full(text, text) RETURNS boolean
    LANGUAGE plpgsql
    AS $_$
    begin
      return exists (
        select from pawl.concurrency_limits where (lane, tenant, owner) = ($1, $2, '')
          and max <= (select count(*) from pawl.turns where (lane, tenant) = ($1, $2)));
    end $_$;


CREATE TABLE pawl_queue._private_jobs (
    id bigint NOT NULL,
    job_queue_id integer,
    task_id integer NOT NULL,
    payload json DEFAULT '{}'::json NOT NULL,
    priority smallint DEFAULT 0 NOT NULL,
    run_at timestamp with time zone DEFAULT now() NOT NULL,
    attempts smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    last_error text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    key text,
    locked_at timestamp with time zone,
    locked_by text,
    revision integer DEFAULT 0 NOT NULL,
    flags jsonb,
    is_available boolean GENERATED ALWAYS AS (((locked_at IS NULL) AND (attempts < max_attempts))) STORED NOT NULL,
    CONSTRAINT jobs_key_check CHECK (((length(key) > 0) AND (length(key) <= 512))),
    CONSTRAINT jobs_max_attempts_check CHECK ((max_attempts >= 1))
);


CREATE FUNCTION pawl_queue.add_job(identifier text, payload json DEFAULT NULL::json, queue_name text DEFAULT NULL::text, run_at timestamp with time zone DEFAULT NULL::timestamp with time zone, max_attempts integer DEFAULT NULL::integer, job_key text DEFAULT NULL::text, priority integer DEFAULT NULL::integer, flags text[] DEFAULT NULL::text[], job_key_mode text DEFAULT 'replace'::text) RETURNS pawl_queue._private_jobs
    LANGUAGE plpgsql
    AS $$
declare
  v_job "pawl_queue"._private_jobs;
begin
  if (job_key is null or job_key_mode is null or job_key_mode in ('replace', 'preserve_run_at')) then
    select * into v_job
    from "pawl_queue".add_jobs(
      ARRAY[(
        identifier,
        payload,
        queue_name,
        run_at,
        max_attempts::smallint,
        job_key,
        priority::smallint,
        flags
      )::"pawl_queue".job_spec],
      (job_key_mode = 'preserve_run_at')
    )
    limit 1;
    return v_job;
  elsif job_key_mode = 'unsafe_dedupe' then
    -- Ensure all the tasks exist
    insert into "pawl_queue"._private_tasks as tasks (identifier)
    values (add_job.identifier)
    on conflict do nothing;
    -- Ensure all the queues exist
    if add_job.queue_name is not null then
      insert into "pawl_queue"._private_job_queues as job_queues (queue_name)
      values (add_job.queue_name)
      on conflict do nothing;
    end if;
    -- Insert job, but if one already exists then do nothing, even if the
    -- existing job has already started (and thus represents an out-of-date
    -- world state). This is dangerous because it means that whatever state
    -- change triggered this add_job may not be acted upon (since it happened
    -- after the existing job started executing, but no further job is being
    -- scheduled), but it is useful in very rare circumstances for
    -- de-duplication. If in doubt, DO NOT USE THIS.
    insert into "pawl_queue"._private_jobs as jobs (
      job_queue_id,
      task_id,
      payload,
      run_at,
      max_attempts,
      key,
      priority,
      flags
    )
      select
        job_queues.id,
        tasks.id,
        coalesce(add_job.payload, '{}'::json),
        coalesce(add_job.run_at, now()),
        coalesce(add_job.max_attempts::smallint, 25::smallint),
        add_job.job_key,
        coalesce(add_job.priority::smallint, 0::smallint),
        (
          select jsonb_object_agg(flag, true)
          from unnest(add_job.flags) as item(flag)
        )
      from "pawl_queue"._private_tasks as tasks
      left join "pawl_queue"._private_job_queues as job_queues
      on job_queues.queue_name = add_job.queue_name
      where tasks.identifier = add_job.identifier
    on conflict (key)
      -- Bump the updated_at so that there's something to return
      do update set
        revision = jobs.revision + 1,
        updated_at = now()
      returning *
      into v_job;
    if v_job.revision = 0 then
      perform pg_notify('jobs:insert', '{"r":' || random()::text || ',"count":1}');
    end if;
    return v_job;
  else
    raise exception 'Invalid job_key_mode value, expected ''replace'', ''preserve_run_at'' or ''unsafe_dedupe''.' using errcode = 'GWBKM';
  end if;
end;
$$;


CREATE FUNCTION pawl_queue.add_jobs(specs pawl_queue.job_spec[], job_key_preserve_run_at boolean DEFAULT false) RETURNS SETOF pawl_queue._private_jobs
    LANGUAGE plpgsql
    AS $$
begin
  -- Ensure all the tasks exist
  insert into "pawl_queue"._private_tasks as tasks (identifier)
  select distinct spec.identifier
  from unnest(specs) spec
  on conflict do nothing;
  -- Ensure all the queues exist
  insert into "pawl_queue"._private_job_queues as job_queues (queue_name)
  select distinct spec.queue_name
  from unnest(specs) spec
  where spec.queue_name is not null
  on conflict do nothing;
  -- Ensure any locked jobs have their key cleared - in the case of locked
  -- existing job create a new job instead as it must have already started
  -- executing (i.e. it's world state is out of date, and the fact add_job
  -- has been called again implies there's new information that needs to be
  -- acted upon).
  update "pawl_queue"._private_jobs as jobs
  set
    key = null,
    attempts = jobs.max_attempts,
    updated_at = now()
  from unnest(specs) spec
  where spec.job_key is not null
  and jobs.key = spec.job_key
  and is_available is not true;

  -- WARNING: this count is not 100% accurate; 'on conflict' clause will cause it to be an overestimate
  perform pg_notify('jobs:insert', '{"r":' || random()::text || ',"count":' || array_length(specs, 1)::text || '}');

  -- TODO: is there a risk that a conflict could occur depending on the
  -- isolation level?
  return query insert into "pawl_queue"._private_jobs as jobs (
    job_queue_id,
    task_id,
    payload,
    run_at,
    max_attempts,
    key,
    priority,
    flags
  )
    select
      job_queues.id,
      tasks.id,
      coalesce(spec.payload, '{}'::json),
      coalesce(spec.run_at, now()),
      coalesce(spec.max_attempts, 25),
      spec.job_key,
      coalesce(spec.priority, 0),
      (
        select jsonb_object_agg(flag, true)
        from unnest(spec.flags) as item(flag)
      )
    from unnest(specs) spec
    inner join "pawl_queue"._private_tasks as tasks
    on tasks.identifier = spec.identifier
    left join "pawl_queue"._private_job_queues as job_queues
    on job_queues.queue_name = spec.queue_name
  on conflict (key) do update set
    job_queue_id = excluded.job_queue_id,
    task_id = excluded.task_id,
    payload =
      case
      when json_typeof(jobs.payload) = 'array' and json_typeof(excluded.payload) = 'array' then
        (jobs.payload::jsonb || excluded.payload::jsonb)::json
      else
        excluded.payload
      end,
    max_attempts = excluded.max_attempts,
    run_at = (case
      when job_key_preserve_run_at is true and jobs.attempts = 0 then jobs.run_at
      else excluded.run_at
    end),
    priority = excluded.priority,
    revision = jobs.revision + 1,
    flags = excluded.flags,
    -- always reset error/retry state
    attempts = 0,
    last_error = null,
    updated_at = now()
  where jobs.locked_at is null
  returning *;
end;
$$;


CREATE FUNCTION pawl_queue.complete_jobs(job_ids bigint[]) RETURNS SETOF pawl_queue._private_jobs
    LANGUAGE sql
    AS $$
  delete from "pawl_queue"._private_jobs as jobs
    where id = any(job_ids)
    and (
      locked_at is null
    or
      locked_at < now() - interval '4 hours'
    )
    returning *;
$$;


CREATE FUNCTION pawl_queue.force_unlock_workers(worker_ids text[]) RETURNS void
    LANGUAGE sql
    AS $$
update "pawl_queue"._private_jobs as jobs
set locked_at = null, locked_by = null
where locked_by = any(worker_ids);
update "pawl_queue"._private_job_queues as job_queues
set locked_at = null, locked_by = null
where locked_by = any(worker_ids);
$$;


CREATE FUNCTION pawl_queue.permanently_fail_jobs(job_ids bigint[], error_message text DEFAULT NULL::text) RETURNS SETOF pawl_queue._private_jobs
    LANGUAGE sql
    AS $$
  update "pawl_queue"._private_jobs as jobs
    set
      last_error = coalesce(error_message, 'Manually marked as failed'),
      attempts = max_attempts,
      updated_at = now()
    where id = any(job_ids)
    and (
      locked_at is null
    or
      locked_at < NOW() - interval '4 hours'
    )
    returning *;
$$;


CREATE FUNCTION pawl_queue.remove_job(job_key text) RETURNS pawl_queue._private_jobs
    LANGUAGE plpgsql STRICT
    AS $$
declare
  v_job "pawl_queue"._private_jobs;
begin
  -- Delete job if not locked
  delete from "pawl_queue"._private_jobs as jobs
    where key = job_key
    and (
      locked_at is null
    or
      locked_at < NOW() - interval '4 hours'
    )
  returning * into v_job;
  if not (v_job is null) then
    perform pg_notify('jobs:insert', '{"r":' || random()::text || ',"count":-1}');
    return v_job;
  end if;
  -- Otherwise prevent job from retrying, and clear the key
  update "pawl_queue"._private_jobs as jobs
  set
    key = null,
    attempts = jobs.max_attempts,
    updated_at = now()
  where key = job_key
  returning * into v_job;
  return v_job;
end;
$$;


CREATE FUNCTION pawl_queue.reschedule_jobs(job_ids bigint[], run_at timestamp with time zone DEFAULT NULL::timestamp with time zone, priority integer DEFAULT NULL::integer, attempts integer DEFAULT NULL::integer, max_attempts integer DEFAULT NULL::integer) RETURNS SETOF pawl_queue._private_jobs
    LANGUAGE sql
    AS $$
  update "pawl_queue"._private_jobs as jobs
    set
      run_at = coalesce(reschedule_jobs.run_at, jobs.run_at),
      priority = coalesce(reschedule_jobs.priority::smallint, jobs.priority),
      attempts = coalesce(reschedule_jobs.attempts::smallint, jobs.attempts),
      max_attempts = coalesce(reschedule_jobs.max_attempts::smallint, jobs.max_attempts),
      updated_at = now()
    where id = any(job_ids)
    and (
      locked_at is null
    or
      locked_at < NOW() - interval '4 hours'
    )
    returning *;
$$;


CREATE TABLE pawl.agent_runs (
    id uuid NOT NULL,
    environment text NOT NULL,
    agent_id uuid,
    code text,
    params json NOT NULL,
    status text DEFAULT 'QUEUED'::text NOT NULL,
    attempt integer DEFAULT 0 NOT NULL,
    cancel_requested boolean DEFAULT false NOT NULL,
    output json,
    error json,
    idempotency_key text,
    request_digest text,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    started_at timestamp with time zone,
    finished_at timestamp with time zone,
    version_id uuid,
    snapshot_digest text,
    journal_seal text,
    cost_usd double precision DEFAULT 0 NOT NULL,
    used_ms bigint DEFAULT 0 NOT NULL,
    workflow text,
    parent_id uuid,
    step text,
    canary boolean DEFAULT false NOT NULL,
    CONSTRAINT agent_runs_finished_check CHECK (((finished_at IS NULL) = (status = ANY (ARRAY['QUEUED'::text, 'RUNNING'::text, 'SUSPENDED'::text]))))
);


CREATE TABLE pawl.agent_versions (
    id uuid NOT NULL,
    agent_id uuid NOT NULL,
    version_no integer NOT NULL,
    state text NOT NULL,
    legacy boolean DEFAULT false NOT NULL,
    files jsonb NOT NULL,
    intent jsonb DEFAULT '{}'::jsonb NOT NULL,
    params_schema json,
    requirements_digest text,
    lock json,
    image_ref text,
    failure json,
    build_log text DEFAULT ''::text NOT NULL,
    note text,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finished_at timestamp with time zone,
    activated_at timestamp with time zone,
    stage text,
    canary jsonb,
    served_at timestamp with time zone,
    rebuild_started_at timestamp with time zone,
    rebuild_failure json,
    CONSTRAINT agent_versions_state_check CHECK ((state = ANY (ARRAY['BUILDING'::text, 'BUILT'::text, 'FAILED'::text])))
);


CREATE TABLE pawl.agents (
    id uuid NOT NULL,
    environment text NOT NULL,
    name text NOT NULL,
    runtime text NOT NULL,
    code text,
    params_schema json,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    active_version_id uuid,
    last_version_no integer DEFAULT 0 NOT NULL,
    high_water_mark integer DEFAULT 0 NOT NULL,
    canary_version_id uuid,
    canary_slots integer,
    archived_at timestamp with time zone,
    CONSTRAINT agents_mark_check CHECK ((high_water_mark <= last_version_no))
);


CREATE TABLE pawl.api_keys (
    id uuid NOT NULL,
    environment text NOT NULL,
    name text NOT NULL,
    hash text NOT NULL,
    scopes text[] NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone
);


CREATE TABLE pawl.approvals (
    id uuid NOT NULL,
    run_id uuid NOT NULL,
    environment text NOT NULL,
    call integer NOT NULL,
    uses text NOT NULL,
    arguments json NOT NULL,
    description text NOT NULL,
    allowed_decisions text[] NOT NULL,
    status text DEFAULT 'PENDING'::text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone,
    decided_by text,
    decided_at timestamp with time zone,
    edited_arguments json,
    comment text
);


CREATE TABLE pawl.artifacts (
    digest text NOT NULL,
    format_version text NOT NULL,
    payload bytea NOT NULL
);


CREATE UNLOGGED TABLE pawl.blob_claims (
    digest text NOT NULL,
    claimed_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE pawl.changes (
    id uuid NOT NULL,
    environment text,
    actor text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL,
    detail json NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE pawl.concurrency_limits (
    lane text NOT NULL,
    tenant text NOT NULL,
    owner text NOT NULL,
    max integer NOT NULL
);


CREATE TABLE pawl.current_snapshots (
    environment text NOT NULL,
    digest text NOT NULL
);


CREATE TABLE pawl.environments (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE pawl.file_contents (
    digest text NOT NULL,
    content bytea NOT NULL
);


CREATE TABLE pawl.firings (
    id uuid NOT NULL,
    trigger_id uuid NOT NULL,
    outcome text NOT NULL,
    run_id uuid,
    error json,
    due_at timestamp with time zone,
    missed integer DEFAULT 0 NOT NULL,
    delivery_id text,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE pawl.flags (
    name text NOT NULL,
    enabled boolean NOT NULL
);


CREATE TABLE pawl.heartbeats (
    pool_id text NOT NULL,
    host text NOT NULL,
    pid integer NOT NULL,
    lane text NOT NULL,
    slots integer NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL,
    worker_id text DEFAULT ''::text NOT NULL,
    draining boolean DEFAULT false NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE pawl.layers (
    lock_digest text NOT NULL,
    identity text NOT NULL,
    digest text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE pawl.migrations (
    id integer NOT NULL,
    "timestamp" bigint NOT NULL,
    name character varying NOT NULL
);


CREATE SEQUENCE pawl.migrations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE pawl.migrations_id_seq OWNED BY pawl.migrations.id;


CREATE TABLE pawl.notifications (
    id uuid NOT NULL,
    notifier_id uuid NOT NULL,
    event text NOT NULL,
    subject text NOT NULL,
    body text NOT NULL,
    status text DEFAULT 'PENDING'::text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    last_error text,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE pawl.notifiers (
    id uuid NOT NULL,
    environment text NOT NULL,
    name text NOT NULL,
    origin text NOT NULL,
    events text[] NOT NULL,
    key_ids uuid[] NOT NULL,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE pawl.packages (
    id uuid NOT NULL,
    runtime text NOT NULL,
    name text NOT NULL,
    version text NOT NULL,
    file text NOT NULL,
    digest text NOT NULL,
    manifest json NOT NULL,
    unpacked_bytes double precision NOT NULL,
    allowed_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone
);


CREATE TABLE pawl.revocations (
    id uuid NOT NULL,
    environment text NOT NULL,
    target text NOT NULL,
    reason text,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    lifted_at timestamp with time zone DEFAULT 'infinity'::timestamp with time zone NOT NULL
);


CREATE TABLE pawl.run_bindings (
    run_id uuid NOT NULL,
    agent_id uuid NOT NULL,
    version_id uuid,
    code text,
    params_schema json
);


CREATE TABLE pawl.run_endings (
    run_id uuid NOT NULL,
    environment text NOT NULL,
    agent_id uuid,
    version_id uuid,
    status text NOT NULL,
    ended_at timestamp with time zone NOT NULL,
    duration_ms double precision,
    cost_usd double precision NOT NULL
);


CREATE TABLE pawl.run_journal (
    run_id uuid NOT NULL,
    "position" integer NOT NULL,
    attempt integer NOT NULL,
    type text NOT NULL,
    detail json NOT NULL,
    body bytea NOT NULL,
    created_at timestamp with time zone NOT NULL,
    mac text NOT NULL
);


CREATE TABLE pawl.run_logs (
    run_id uuid NOT NULL,
    "position" integer NOT NULL,
    chunk bytea NOT NULL
);


CREATE TABLE pawl.run_rollups (
    subject text NOT NULL,
    span text NOT NULL,
    starts_at timestamp with time zone NOT NULL,
    counts jsonb NOT NULL
);


CREATE TABLE pawl.secrets (
    environment text NOT NULL,
    name text NOT NULL,
    sealed text NOT NULL,
    updated_by text NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE pawl.sessions (
    hash text NOT NULL,
    kind text NOT NULL,
    sealed_key bytea NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


CREATE TABLE pawl.single_file_packages (
    runtime text NOT NULL,
    specs text[] NOT NULL,
    file_digest text NOT NULL,
    lock json NOT NULL
);


CREATE TABLE pawl.snapshots (
    digest text NOT NULL,
    format_version text NOT NULL,
    compiler_version text NOT NULL,
    environment text NOT NULL,
    graph_digest text NOT NULL,
    manifest_digest text NOT NULL,
    schema_bundle_digest text
);


CREATE TABLE pawl.triggers (
    id uuid NOT NULL,
    environment text NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    agent text,
    workflow text,
    config json NOT NULL,
    paused boolean DEFAULT false NOT NULL,
    due_at timestamp with time zone,
    token_hash text,
    key_ids uuid[] NOT NULL,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT triggers_target_check CHECK (((agent IS NULL) <> (workflow IS NULL)))
);


CREATE TABLE pawl.turns (
    job_id bigint NOT NULL,
    lane text NOT NULL,
    tenant text NOT NULL,
    owner text NOT NULL
);


CREATE TABLE pawl_queue._private_job_queues (
    id integer NOT NULL,
    queue_name text NOT NULL,
    locked_at timestamp with time zone,
    locked_by text,
    is_available boolean GENERATED ALWAYS AS ((locked_at IS NULL)) STORED NOT NULL,
    CONSTRAINT job_queues_queue_name_check CHECK ((length(queue_name) <= 128))
);


CREATE TABLE pawl_queue._private_known_crontabs (
    identifier text NOT NULL,
    known_since timestamp with time zone NOT NULL,
    last_execution timestamp with time zone
);


CREATE TABLE pawl_queue._private_tasks (
    id integer NOT NULL,
    identifier text NOT NULL,
    CONSTRAINT tasks_identifier_check CHECK ((length(identifier) <= 128))
);


ALTER TABLE pawl_queue._private_job_queues ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME pawl_queue.job_queues_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE VIEW pawl_queue.jobs AS
 SELECT jobs.id,
    job_queues.queue_name,
    tasks.identifier AS task_identifier,
    jobs.priority,
    jobs.run_at,
    jobs.attempts,
    jobs.max_attempts,
    jobs.last_error,
    jobs.created_at,
    jobs.updated_at,
    jobs.key,
    jobs.locked_at,
    jobs.locked_by,
    jobs.revision,
    jobs.flags
   FROM ((pawl_queue._private_jobs jobs
     JOIN pawl_queue._private_tasks tasks ON ((tasks.id = jobs.task_id)))
     LEFT JOIN pawl_queue._private_job_queues job_queues ON ((job_queues.id = jobs.job_queue_id)));


ALTER TABLE pawl_queue._private_jobs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME pawl_queue.jobs_id_seq1
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE pawl_queue.migrations (
    id integer NOT NULL,
    ts timestamp with time zone DEFAULT now() NOT NULL,
    breaking boolean DEFAULT false NOT NULL
);


ALTER TABLE pawl_queue._private_tasks ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME pawl_queue.tasks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


ALTER TABLE ONLY pawl.migrations ALTER COLUMN id SET DEFAULT nextval('pawl.migrations_id_seq'::regclass);


INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-16cf-722a-9773-c4668f01223f', 'default', '01a2d6e8-139a-77c1-adf4-75e0be50754f', NULL, '{"who":"packaged-ts"}', 'SUSPENDED', 1, false, NULL, NULL, '2f7842cd538d68ffe7c2ad98efc7cb6d525d3bb8f00bb38ed6496677b2a29397', '3b171d98d6d2fc8c61e263f214dce92af3cc5d48a38fbb724441e1dd76983b1d', 'admin', '2027-01-02 14:57:44.143925+00', '2027-01-02 14:57:44.149333+00', NULL, '01a2d6e8-13a8-703a-b2d5-16ac7383e37d', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:9ecdcdad2ee075b396552ab983830e0663c4e62c9389b0d6cbe791e101270979', 0, 17, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-0a2c-718e-946c-906670d33337', 'default', '01a2d6e8-0770-72a6-b253-5325e78719f7', 'import greeting, pawl
who = pawl.params["who"]
pawl.call("tool.shop.note", {"who": who})
pawl.output([greeting.VERSION, pawl.call("tool.shop.refund", {"who": who, "amount": 5})["did"]])
', '{"who":"single-file"}', 'SUSPENDED', 1, false, NULL, NULL, '100fb5a2fb27df21ab1cd48d380db5403758493a9d90733108136bcd9490d2c8', 'efed7f51e445a0b966bebda1034a15156e6d900a8bdcf034a64e834e4331c6a0', 'admin', '2027-01-02 14:57:40.909363+00', '2027-01-02 14:57:40.916538+00', NULL, NULL, 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:c9e6cd00b4a6a39557be4f4fe69feb97d965c31a7833c9c18c990c2579912d19', 0, 70, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-0dfc-70bb-88bc-ff2ffb38cc81', 'default', '01a2d6e8-0770-72a6-b253-5325e78719f7', NULL, '{"who":"adopted"}', 'SUSPENDED', 1, false, NULL, NULL, 'a92ed67e13ba6e91b8bacc3a47259f6024276df7112a309e9c5b9d9eba8f7f37', 'ca408f9d39476003341e79773fd44550c7574fa58e268961bb0a1da2cb3a2680', 'admin', '2027-01-02 14:57:41.884665+00', '2027-01-02 14:57:41.887167+00', NULL, '01a2d6e8-0dfb-7689-ad0a-96e02e092915', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:c70145352f90a9885096c22edf5fda29282879463819e96ce977d9574a60b3a8', 0, 8, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-0cb8-707b-8f4a-ee98cdf1671a', 'default', NULL, NULL, '{"who":"with-single-file"}', 'SUSPENDED', 1, false, NULL, NULL, '1617b9faf782af77acfd6b52fb2127604c8e0a199dff91750d168b9e92c0e335', '952563d64f002c3d1611069753f436d75bfc53f7d7df0e6d58080fdcd0d01c37', 'admin', '2027-01-02 14:57:41.561007+00', '2027-01-02 14:57:41.563982+00', NULL, NULL, 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:0a4f36d376e4e11f94a8b4a3000ba3d4ebf4053e23cb0d34a8b886818b9d0340', 0, 60, 'with-single-file', NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-18f9-76f8-a540-700ba0d38921', 'default', '01a2d6e8-18da-75ce-abcc-ca2f3afcef5c', NULL, '{"who":"two-clocks-py"}', 'SUSPENDED', 1, false, NULL, NULL, '5ff4968a761110fb129c25366a0435b0df3e6be06d9c2e31dab9fb47d7a27168', 'cb39ea7b5b887e49e3a2e0ac30248b62f6fc3338b7617cc8e7bd214e28dd676d', 'admin', '2027-01-02 14:57:44.697882+00', '2027-01-02 14:57:44.699945+00', NULL, '01a2d6e8-18df-72c8-bcec-2ebe3fe55d64', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:eec64d37c6dcf60994e5ea3c3f16b9a088671882fa49960cdd4cbfc9ba64e230', 0.02, 37, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-132b-7469-b162-9662521d546e', 'default', '01a2d6e8-0e64-7379-abc5-93563e9716a1', NULL, '{"who":"packaged-py"}', 'SUSPENDED', 1, false, NULL, NULL, '77e91897eed6c7a9000f888c5ff6a3773dd7d743a8a2318a5ad5034ed336e2e0', 'f7bda51fc069e83c5551302ec6c981ad7a0a5ef5fec84bd161ce5b86f245533d', 'admin', '2027-01-02 14:57:43.21177+00', '2027-01-02 14:57:43.216956+00', NULL, '01a2d6e8-0e75-777e-93e9-8e72e9323219', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:6d9517a519785c2c8f5f662d26d5f7ce02379735060b79201661564eab83ea5a', 0, 14, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-183c-752c-9bb2-937dd6e3d1f9', 'default', '01a2d6e8-1824-714a-a9d7-3ebfad5edea4', NULL, '{"who":"clock-ts"}', 'SUSPENDED', 1, false, NULL, NULL, '93fed7fc5e11aa31fd7f277102f74a219bb57668a4201b554983cd9017026c74', '1c48b8c313c4e7f403ad9de83a7a44299c259665fcb90fbeee4e34ebe22a3629', 'admin', '2027-01-02 14:57:44.50867+00', '2027-01-02 14:57:44.510642+00', NULL, '01a2d6e8-1828-776c-815c-af0d6c6a2aa3', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:4b1f68deca31589df02a7484db7d9bc746a8f214648c232bd5ca637353256e0e', 0.01, 54, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-178f-74ca-9769-643da6c12dda', 'default', '01a2d6e8-175b-737b-9ca7-f0547d347827', NULL, '{"who":"clock-py"}', 'SUSPENDED', 1, false, NULL, NULL, '4c638ed90878e1f3547fb3a700ebca0400ab961e30894c3c22cc37e46a2f5a4c', '5f0c774581ea25abfd6abdd3710272d4b551289b58af0b66c5b6c43e9ddb28ba', 'admin', '2027-01-02 14:57:44.335488+00', '2027-01-02 14:57:44.33834+00', NULL, '01a2d6e8-175f-72d6-aed1-863e8c399c1c', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:22900614471cb52df1e3eb2698698dc49345020151c64cc5be21df2baf2e3d53', 0.01, 55, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-1988-753c-827e-1acc747126d6', 'default', '01a2d6e8-196e-70a1-9563-7d54236e8701', NULL, '{"who":"two-clocks-ts"}', 'SUSPENDED', 1, false, NULL, NULL, '71d440e295d1d137d59289d62283a677c067460bdd708ec069f55428e41e760d', '1bbdabb30b91d449ce14c496a7d49be93714164549d5a9ef84ab5692461ccc04', 'admin', '2027-01-02 14:57:44.840315+00', '2027-01-02 14:57:44.841642+00', NULL, '01a2d6e8-1972-776d-9db5-68755438995f', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:4fa086a8a9b2ba55c44407362749603092cb6a02782d06ebaf202f1d9ebc6bd9', 0.02, 79, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-1a63-717a-afd2-42625779f8b7', 'default', '01a2d6e8-1a3b-776a-9c76-fbb380b859fb', NULL, '{"who":"requests-py"}', 'SUSPENDED', 1, false, NULL, NULL, '7df6d8698998aac977a992caa6ca0ea0d975ffe59a21ad3564a3a5d4c41a8294', 'e8c24ef4cecd69bcb2b590252a7d62d9ec9d6c34ddbfe13e05eca8697fb4ab1f', 'admin', '2027-01-02 14:57:45.060015+00', '2027-01-02 14:57:45.062231+00', NULL, '01a2d6e8-1a40-74da-b2bb-acc8023364ee', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:66b4ddac31895c9d42b20b10b1f4bf1aea6b2aae6b5367c949fe320d3b913a77', 0, 64, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-1b15-719c-94f5-0718de64fd39', 'default', '01a2d6e8-1af6-76cf-80bc-b3e38822eb45', NULL, '{"who":"requests-ts"}', 'SUSPENDED', 1, false, NULL, NULL, '0d15c358e7728f7f00e5ee276e6f782f070077d3d68781e901cc159edead0091', 'ebace9115dfc34f25b0142cd58fc7557851145ec574196a99538e974f1d7d70d', 'admin', '2027-01-02 14:57:45.237807+00', '2027-01-02 14:57:45.239604+00', NULL, '01a2d6e8-1afb-7309-99a0-f8f5c0ad4848', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:d31d6332828987e88ebc686292f4d67a24cab6ca96f8fea71063e7b1c5bd1fb3', 0, 82, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-1bd6-7439-a210-77eb3c6f91ed', 'default', '01a2d6e8-139a-77c1-adf4-75e0be50754f', NULL, '{"who":"with-child"}', 'SUSPENDED', 1, false, NULL, NULL, NULL, NULL, 'admin', '2027-01-02 14:57:45.43178+00', '2027-01-02 14:57:45.438744+00', NULL, '01a2d6e8-13a8-703a-b2d5-16ac7383e37d', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:63a0005353c2ad388574a47efca5d190520cc2915ac363a3b142d80c7d91790c', 0, 68, 'with-child', '01a2d6e8-1bce-7018-bfdf-b9e150594322', 'last', false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-1bce-7018-bfdf-b9e150594322', 'default', NULL, NULL, '{"who":"with-child"}', 'SUSPENDED', 1, false, NULL, NULL, 'dde2637315188991580ecd383a364c1845aa9052fc80d2f985e9e62dc58813fa', 'fbd1bf119be414eb82e47f439b2ed78d85adf8c4774db05239d559d444ab3887', 'admin', '2027-01-02 14:57:45.422813+00', '2027-01-02 14:57:45.425056+00', NULL, NULL, 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:685f5add2d564b1b64f981f05d793a0cead9269975c1783f22bf39185b5a9851', 0, 5, 'with-child', NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-1c53-747f-bbdf-f691da2eac0c', 'default', NULL, NULL, '{"who":"with-loop"}', 'SUSPENDED', 1, false, NULL, NULL, '697a236c44de8df0a5ccf5e272751bfb6c054afbe955446d07f56dff90763654', 'b834e0d4cfecc198f3093ab02d5ffed0ac50a588a4bc309bebf325cc000a8d4d', 'admin', '2027-01-02 14:57:45.556197+00', '2027-01-02 14:57:45.560688+00', NULL, NULL, 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:e0aa2b2588d39e8429a82f057ea6ea46ad1ae5fe8b63c159a7e027e4742744f6', 0.02, 74, 'with-loop', NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-1cfc-739a-af76-47e6173432fd', 'default', '01a2d6e8-0e64-7379-abc5-93563e9716a1', NULL, '{"who":"decided"}', 'QUEUED', 1, false, NULL, NULL, '0d0513d303c06564926c4dc2e902e253eca1998d2d5898b8d774516028f3c55b', '67ec1e2d245966a6352df895c845134a12e740f4989fa7b19922bc0fee620247', 'admin', '2027-01-02 14:57:45.724232+00', '2027-01-02 14:57:45.725258+00', NULL, '01a2d6e8-0e75-777e-93e9-8e72e9323219', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:d6f12dd3b77477ee719f6b741e4b83094f3725507a6c144378726354a3e15176', 0, 6, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-1d52-7183-8471-61e37a647223', 'default', '01a2d6e8-0e64-7379-abc5-93563e9716a1', NULL, '{"who":"rejected"}', 'SUSPENDED', 1, false, NULL, NULL, '8012b554f2e90356aa66f8c433620cd242857ff9c6f3575dac2f5bc0d4cfee0b', 'e24cd1df40a0e1a90cd804af97f9be2d288c6094f986ba0fd62e6f6118e41020', 'admin', '2027-01-02 14:57:45.810664+00', '2027-01-02 14:57:45.812015+00', NULL, '01a2d6e8-0e75-777e-93e9-8e72e9323219', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:27e3f9315a1add80ce698c03ce982746642b1107996e48fe31ec806dd9206696', 0, 6, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-20b0-756a-b8ec-3a078b5f2f79', 'default', '01a2d6e8-1e9d-714d-b111-4474f7076cc6', NULL, '{"who":"expiring"}', 'SUSPENDED', 1, false, NULL, NULL, '3c22ca9cc81b0caaa003ff2fe2e86c94d8c769329c74bc2d3801434aee39bb2b', '566b92cd5ed1d0a23807be04c214421cae3492bc02ebfee5b56255ecabe3d3db', 'admin', '2027-01-02 14:57:46.673139+00', '2027-01-02 14:57:46.674392+00', NULL, '01a2d6e8-1ea1-7051-ae07-94c18aa36d45', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:59ee3d981561cd13d864df140468f26e3a7c6dcc9709c7b3f6e2c068271e7560', 0, 6, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-25f9-767c-bcb6-43709c6f3156', 'default', '01a2d6e8-25d2-776d-b98b-8cdfbcd4708f', NULL, '{"order":1}', 'SUCCEEDED', 1, false, '{"order":1}', NULL, '9193468e6eed2d18c562e54e15f31142b2c17698fec5d05d54b2b3faacd90c43', 'a781679e01308cfef90983a4c1350319a7e3993c3a3f5a8c8439781a326d7c8d', 'webhook:orders', '2027-01-02 14:57:48.025951+00', '2027-01-02 14:57:48.028205+00', '2027-01-02 14:57:48.049999+00', '01a2d6e8-25d6-71fd-a5aa-081d48121cd5', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:af0bef82c0911a1264844a8009f6395be7b768b0ea5804968697d9de467968cb', 0, 0, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-1d96-75d8-816d-7c633f8d5750', 'default', '01a2d6e8-0e64-7379-abc5-93563e9716a1', NULL, '{"who":"elsewhere-py"}', 'SUSPENDED', 1, false, NULL, NULL, 'd668234d5070f3819ce03161e22790043fd4c7acc3a0fdfc8f67ccc9cf2d6614', 'd596696581e9859d41855a0f570d217c4f15f466de1c79cf0e268df21a3b8c7d', 'admin', '2027-01-02 14:57:45.878865+00', '2027-01-02 14:57:45.881452+00', NULL, '01a2d6e8-0e75-777e-93e9-8e72e9323219', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:38c5eb936dd0570fc36f20c1ede6e0df1f79f97688b60bb93856467b28e1169d', 0, 6, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-264d-71b3-bd97-7832e63edf94', 'default', '01a2d6e8-2631-7696-98ff-e19f93b5f2f1', NULL, '{"who":"failed"}', 'FAILED', 1, false, NULL, '{"code":"AGENT_ERROR","message":"ValueError: no (agent.py, line 1)"}', 'a7ba057a1e14c64f49497a8b049b63f0df84010b1e1bfe1fcabaa23ddacb7b3e', 'ff2eccd7ff40a2b2f1fa855a1da19ae3afeda2980b0042be9c8020e27d95c837', 'admin', '2027-01-02 14:57:48.109316+00', '2027-01-02 14:57:48.111147+00', '2027-01-02 14:57:48.142656+00', '01a2d6e8-2635-772b-a35b-4c8d66c9e32a', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:460a00832ea1d9b801fea6e1ed7d5b62a69ee38554fdfe7246461237828f7323', 0, 0, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-27ad-7752-b913-dc9119b512fd', 'default', '01a2d6e8-25d2-776d-b98b-8cdfbcd4708f', NULL, '{"who":"queued"}', 'QUEUED', 0, false, NULL, NULL, '0e6d5b85f20c9be6dc374a7b48f07226e76e0ff8ecec2e8fd5a31fed7e9c9af4', '960939a339a53ffdb135ad137d1a6e0791792016161d3cc22d93d3261a7134df', 'admin', '2027-01-02 14:57:48.461728+00', NULL, NULL, '01a2d6e8-25d6-71fd-a5aa-081d48121cd5', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:7d47f930076cbf2232de2c37ea60b2a5b48b2067b956513d9955e9d721f02e84', 0, 0, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-1dde-772d-8bb1-2c105dd0b178', 'default', '01a2d6e8-139a-77c1-adf4-75e0be50754f', NULL, '{"who":"elsewhere-ts"}', 'SUSPENDED', 1, false, NULL, NULL, '49a542b270fb864960405a7976247e7bf18280e7104e869d2d4ab72eebb64e71', '590182bd597db0feeb7d7ca4a0a6fa08cfddd25727349820c462624d6b11b07e', 'admin', '2027-01-02 14:57:45.950671+00', '2027-01-02 14:57:45.954333+00', NULL, '01a2d6e8-13a8-703a-b2d5-16ac7383e37d', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:2409bbc73369ac6a090fec51d414e9142ad0bd4b9fb7151e0ac3a7ca5bf8a6f3', 0, 17, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-27b5-71e6-8c88-480a603a5a05', 'default', '01a2d6e8-25d2-776d-b98b-8cdfbcd4708f', NULL, '{"who":"backlog-1"}', 'QUEUED', 0, false, NULL, NULL, '57a73c13a3d61afe6c0c863eea9a3fc3fedc1dd4f9d3d6dc6f5b21e611fdacd9', '097552363ded229c86292a27a9e6955030f5e12681e01f5c60f9751fcd2d252c', 'admin', '2027-01-02 14:57:48.469335+00', NULL, NULL, '01a2d6e8-25d6-71fd-a5aa-081d48121cd5', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:62911443f394f86e130351dcf2e7f8ae163b643d9330807f3ca8755bc8bf39cf', 0, 0, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-27b9-751d-8039-fabb15bb576b', 'default', '01a2d6e8-25d2-776d-b98b-8cdfbcd4708f', NULL, '{"who":"backlog-2"}', 'QUEUED', 0, false, NULL, NULL, 'b4fb53547b95889388f7b146bc63c7b60dfe34762cec9a7d056f033151beaa83', 'f2cda98f2dec4ba325677b11c9a97c78ed6cd5f8f9db98d009e7344653a6b87d', 'admin', '2027-01-02 14:57:48.473909+00', NULL, NULL, '01a2d6e8-25d6-71fd-a5aa-081d48121cd5', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:ec4e92bbbde405c3bba0ed91e9362c1bddf2b5351c207e9d0fa2eb82e2a11d94', 0, 0, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-1cab-763a-8c3c-d325eb6ca4a7', 'default', '01a2d6e8-0e64-7379-abc5-93563e9716a1', NULL, '{"who":"finished"}', 'SUCCEEDED', 2, false, '["1.0.0","POST /refunds"]', NULL, '572c420baa970bc27db3be557ab35fe2caee17639adaa7398c8b46bfae79d9ea', '64747a1489c5c7483e36a1911f1399169b8ad6225db3f77b9e8e3302bc968930', 'admin', '2027-01-02 14:57:45.644134+00', '2027-01-02 14:57:45.645341+00', '2027-01-02 14:57:46.12073+00', '01a2d6e8-0e75-777e-93e9-8e72e9323219', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:e3d84fa91f5bf8e48e4a53b6c7ffcb31a0ef3f5affb985b9eadcc588819e48d3', 0, 7, NULL, NULL, NULL, false);
INSERT INTO pawl.agent_runs VALUES ('01a2d6e8-27bd-7794-ba7f-6ea8ab5f0238', 'default', '01a2d6e8-25d2-776d-b98b-8cdfbcd4708f', NULL, '{"who":"backlog-3"}', 'QUEUED', 0, false, NULL, NULL, 'd413fa5767fa7ecaa6ca97bb8f888caab4909bf3c0b81fc09dd49dba76db4d7a', '8cc89c3368f9b3d6021bbc10a8592f4d533dce14195c9b7bc6683d7c49989a46', 'admin', '2027-01-02 14:57:48.47812+00', NULL, NULL, '01a2d6e8-25d6-71fd-a5aa-081d48121cd5', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'd37e004b8416:312875c393a799dc92fe06a780d9296eed6be791c097f858a1dbb24ddc4d665d', 0, 0, NULL, NULL, NULL, false);


INSERT INTO pawl.agent_versions VALUES ('01a2d6e8-0dfb-7689-ad0a-96e02e092915', '01a2d6e8-0770-72a6-b253-5325e78719f7', 1, 'BUILT', true, '{"agent.py": "e09f296e7318dee61f59b4270edbddc4989b0d55686ad90c98eb0724a60fe123"}', '{}', NULL, NULL, NULL, NULL, NULL, '', NULL, 'pawl', '2027-01-02 14:57:41.882292+00', '2027-01-02 14:57:41.882292+00', '2027-01-02 14:57:41.882292+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO pawl.agent_versions VALUES ('01a2d6e8-1828-776c-815c-af0d6c6a2aa3', '01a2d6e8-1824-714a-a9d7-3ebfad5edea4', 1, 'BUILT', false, '{"agent.ts": "887e71356da6d99b50300091606be05115be99540d4c3ae8f6a1f461c80196ce"}', '{"upgrade": false, "activate": true}', NULL, NULL, NULL, 'node-20-linux-x64:none:8c19c22189910caa22423f5244afcf8060bf768043e2404a22b7ea3fe56658a4', NULL, 'Compiling 1 file
', NULL, 'admin', '2027-01-02 14:57:44.488529+00', '2027-01-02 14:57:44.501359+00', '2027-01-02 14:57:44.501359+00', NULL, NULL, '2027-01-02 14:57:44.501359+00', NULL, NULL);
INSERT INTO pawl.agent_versions VALUES ('01a2d6e8-18df-72c8-bcec-2ebe3fe55d64', '01a2d6e8-18da-75ce-abcc-ca2f3afcef5c', 1, 'BUILT', false, '{"agent.py": "a97bd0276f497b90774794731b63f1bb451b244126df4f44cc8736a512c69f81"}', '{"upgrade": false, "activate": true}', NULL, NULL, NULL, 'cpython-311-linux-x86_64:none:4fe43fdc351498a38420f0e029c6bf818cddc8e14d8bc0c6d22933b10f207015', NULL, 'Compiling 1 file
', NULL, 'admin', '2027-01-02 14:57:44.671765+00', '2027-01-02 14:57:44.689761+00', '2027-01-02 14:57:44.689761+00', NULL, NULL, '2027-01-02 14:57:44.689761+00', NULL, NULL);
INSERT INTO pawl.agent_versions VALUES ('01a2d6e8-0e75-777e-93e9-8e72e9323219', '01a2d6e8-0e64-7379-abc5-93563e9716a1', 1, 'BUILT', false, '{"agent.py": "ae725760e1374ae2df487a5bcf356d502e79a4d16e9dd796e9f5159abe3fa7ed", "helper.py": "1629f115d7aeb8bb9c3702b80e3a862c7f734954cbe506a6498680ae4ae9a6e0", "requirements.txt": "840c3c45a67b321f2fcdfa2a4ba5eb5cc09f0b10a95e59c731ff200a571727f3"}', '{"upgrade": false, "activate": true}', '[{"name":"who","type":"string","required":true,"label":"who"}]', 'a1c35c96ffc40c7f67d71f8f5691b4d9f083ed6d04052f46a5453fc5f50131b8', '{"packages":[{"name":"greeting","version":"1.0.0","digest":"3af54b9d472750b110f73da6c34f8ffe712678ff855aab3bb4308735d44c0d62"}],"requirementsDigest":"a1c35c96ffc40c7f67d71f8f5691b4d9f083ed6d04052f46a5453fc5f50131b8","identity":"cpython-311-linux-x86_64"}', 'cpython-311-linux-x86_64:aa7bd44b6518d5104c6c981d342919d69faccc873b7f41f7e615c1d9d8ae1a5a:61671a0fd343b5840b4037a15f44f9d75a630bb75afdae7c0715f9966b7f9be6', NULL, 'Looking in indexes: http://127.0.0.1:47100/simple/
Collecting greeting (from -r /work/wanted.txt (line 1))
  Downloading http://127.0.0.1:47100/files/3af54b9d472750b110f73da6c34f8ffe712678ff855aab3bb4308735d44c0d62/greeting-1.0.0-py3-none-any.whl
Saved /work/wheels/greeting-1.0.0-py3-none-any.whl
Successfully downloaded greeting
Compiling 3 files
', NULL, 'admin', '2027-01-02 14:57:42.005495+00', '2027-01-02 14:57:43.198526+00', '2027-01-02 14:57:43.198526+00', NULL, NULL, '2027-01-02 14:57:43.198526+00', NULL, NULL);
INSERT INTO pawl.agent_versions VALUES ('01a2d6e8-1972-776d-9db5-68755438995f', '01a2d6e8-196e-70a1-9563-7d54236e8701', 1, 'BUILT', false, '{"agent.ts": "a549af5c61bc426fecd6beeb3dc8648465fca8bab53ecee5d60acabc348149e8"}', '{"upgrade": false, "activate": true}', NULL, NULL, NULL, 'node-20-linux-x64:none:6a5958db16aeaac83955e2f1df1095d8f478f3bada5800dd9ff2880d4363072e', NULL, 'Compiling 1 file
', NULL, 'admin', '2027-01-02 14:57:44.818277+00', '2027-01-02 14:57:44.834172+00', '2027-01-02 14:57:44.834172+00', NULL, NULL, '2027-01-02 14:57:44.834172+00', NULL, NULL);
INSERT INTO pawl.agent_versions VALUES ('01a2d6e8-13a8-703a-b2d5-16ac7383e37d', '01a2d6e8-139a-77c1-adf4-75e0be50754f', 1, 'BUILT', false, '{"agent.ts": "4dfa48ac2e354c8d3abfedf4a29e32c9590141c98d8dd42115e91b810b10bbc6", "package.json": "6be11a2c7bb02cb137522b2b9656ba3422831eb22381427cb1b604933b59cbee"}', '{"upgrade": false, "activate": true}', NULL, 'd1b2179d7d2fc0878d23a961284136b1004000003eb8d0032f023f0569cf8654', '{"layout":"{\n  \"name\": \"work\",\n  \"lockfileVersion\": 3,\n  \"requires\": true,\n  \"packages\": {\n    \"\": {\n      \"dependencies\": {\n        \"greeting\": \"*\"\n      }\n    },\n    \"node_modules/greeting\": {\n      \"version\": \"1.0.0\",\n      \"integrity\": \"sha256-pIPgj51U7e9IxLrWz5W9hWL/5OEOvx+UDI1yxFFwgKE=\"\n    }\n  }\n}\n","packages":[{"name":"greeting","version":"1.0.0","digest":"a483e08f9d54edef48c4bad6cf95bd8562ffe4e10ebf1f940c8d72c4517080a1"}],"requirementsDigest":"d1b2179d7d2fc0878d23a961284136b1004000003eb8d0032f023f0569cf8654","identity":"node-20-linux-x64"}', 'node-20-linux-x64:d48df8a62155994bf21d3ae9e2e4bce3af901bd3acf44e5b9a4f47b9fb79fac4:84260ef677e8ed7dfe71f7f47d6f03a2aad8ea89282351adae2e414d512acdda', NULL, '
up to date in 244ms
Installing greeting 1.0.0

added 1 package in 289ms
Compiling 2 files
', NULL, 'admin', '2027-01-02 14:57:43.336934+00', '2027-01-02 14:57:44.134876+00', '2027-01-02 14:57:44.134876+00', NULL, NULL, '2027-01-02 14:57:44.134876+00', NULL, NULL);
INSERT INTO pawl.agent_versions VALUES ('01a2d6e8-175f-72d6-aed1-863e8c399c1c', '01a2d6e8-175b-737b-9ca7-f0547d347827', 1, 'BUILT', false, '{"agent.py": "b811ad9f87142eb3899a9f79da4c8137889008257ce1c5a85f44eb35637323ea"}', '{"upgrade": false, "activate": true}', NULL, NULL, NULL, 'cpython-311-linux-x86_64:none:c6fc84cc7f9810e7d8a5e9e1a220fa1b31309c8bd51afe9b33356d996636bed7', NULL, 'Compiling 1 file
', NULL, 'admin', '2027-01-02 14:57:44.287972+00', '2027-01-02 14:57:44.327382+00', '2027-01-02 14:57:44.327382+00', NULL, NULL, '2027-01-02 14:57:44.327382+00', NULL, NULL);
INSERT INTO pawl.agent_versions VALUES ('01a2d6e8-1a40-74da-b2bb-acc8023364ee', '01a2d6e8-1a3b-776a-9c76-fbb380b859fb', 1, 'BUILT', false, '{"agent.py": "757f8a1603ade2bcf2ee3e0f33e5bb66c96b30b2e855bb4b0b78a30e2f0bd096"}', '{"upgrade": false, "activate": true}', NULL, NULL, NULL, 'cpython-311-linux-x86_64:none:d99dd44f93770eb5fe6b0ff30c47f6e34149f392140528979067b7de6ed8ecb9', NULL, 'Compiling 1 file
', NULL, 'admin', '2027-01-02 14:57:45.024729+00', '2027-01-02 14:57:45.048851+00', '2027-01-02 14:57:45.048851+00', NULL, NULL, '2027-01-02 14:57:45.048851+00', NULL, NULL);
INSERT INTO pawl.agent_versions VALUES ('01a2d6e8-1afb-7309-99a0-f8f5c0ad4848', '01a2d6e8-1af6-76cf-80bc-b3e38822eb45', 1, 'BUILT', false, '{"agent.ts": "7843455b6337618f89d8187680c39ff74eed6c951c28533c9227088d565f00a7"}', '{"upgrade": false, "activate": true}', NULL, NULL, NULL, 'node-20-linux-x64:none:bc0ecca2859bbc1aeaf29c524cd948c80217e28299ae54b08322a99d02c9ef42', NULL, 'Compiling 1 file
', NULL, 'admin', '2027-01-02 14:57:45.211895+00', '2027-01-02 14:57:45.23017+00', '2027-01-02 14:57:45.23017+00', NULL, NULL, '2027-01-02 14:57:45.23017+00', NULL, NULL);
INSERT INTO pawl.agent_versions VALUES ('01a2d6e8-1ea1-7051-ae07-94c18aa36d45', '01a2d6e8-1e9d-714d-b111-4474f7076cc6', 1, 'BUILT', false, '{"agent.py": "ae725760e1374ae2df487a5bcf356d502e79a4d16e9dd796e9f5159abe3fa7ed", "helper.py": "1629f115d7aeb8bb9c3702b80e3a862c7f734954cbe506a6498680ae4ae9a6e0", "requirements.txt": "840c3c45a67b321f2fcdfa2a4ba5eb5cc09f0b10a95e59c731ff200a571727f3"}', '{"upgrade": false, "activate": true}', '[{"name":"who","type":"string","required":true,"label":"who"}]', 'a1c35c96ffc40c7f67d71f8f5691b4d9f083ed6d04052f46a5453fc5f50131b8', '{"packages":[{"name":"greeting","version":"1.0.0","digest":"3af54b9d472750b110f73da6c34f8ffe712678ff855aab3bb4308735d44c0d62"}],"requirementsDigest":"a1c35c96ffc40c7f67d71f8f5691b4d9f083ed6d04052f46a5453fc5f50131b8","identity":"cpython-311-linux-x86_64"}', 'cpython-311-linux-x86_64:aa7bd44b6518d5104c6c981d342919d69faccc873b7f41f7e615c1d9d8ae1a5a:61671a0fd343b5840b4037a15f44f9d75a630bb75afdae7c0715f9966b7f9be6', NULL, 'Looking in indexes: http://127.0.0.1:47100/simple/
Collecting greeting (from -r /work/wanted.txt (line 1))
  Downloading http://127.0.0.1:47100/files/3af54b9d472750b110f73da6c34f8ffe712678ff855aab3bb4308735d44c0d62/greeting-1.0.0-py3-none-any.whl
Saved /work/wheels/greeting-1.0.0-py3-none-any.whl
Successfully downloaded greeting
Compiling 3 files
', NULL, 'admin', '2027-01-02 14:57:46.145799+00', '2027-01-02 14:57:46.666777+00', '2027-01-02 14:57:46.666777+00', NULL, NULL, '2027-01-02 14:57:46.666777+00', NULL, NULL);
INSERT INTO pawl.agent_versions VALUES ('01a2d6e8-25ab-730c-965d-d832b0b5da3a', '01a2d6e8-0e64-7379-abc5-93563e9716a1', 2, 'BUILT', false, '{"agent.py": "e9acb6bb9a8f3067169edd22ce4ec46ef3efc1c7ab740d74cdcea11948159193"}', '{"upgrade": false, "activate": true}', NULL, NULL, NULL, 'cpython-311-linux-x86_64:none:d268a5dd09fc26c107a251c2e7249f439a984eb8867c8aae31138dccc50bc8a1', NULL, 'Compiling 1 file
', NULL, 'admin', '2027-01-02 14:57:47.947832+00', '2027-01-02 14:57:47.960995+00', '2027-01-02 14:57:47.960995+00', NULL, NULL, '2027-01-02 14:57:47.960995+00', NULL, NULL);
INSERT INTO pawl.agent_versions VALUES ('01a2d6e8-25c0-72ea-9cd4-cbceb1bf5b10', '01a2d6e8-0e64-7379-abc5-93563e9716a1', 3, 'FAILED', false, '{"agent.py": "acc6cea497935ae04d5505e95f1d264c9d12161ca862e79ed0e6e9ac88d5575a"}', '{"upgrade": false, "activate": true}', NULL, NULL, NULL, NULL, '{"stage":"BUILD","faults":[{"code":"SYNTAX_ERROR","message":"agent.py, line 1: invalid syntax","file":"agent.py","line":1,"stage":"BUILD"}]}', 'Compiling 1 file
', NULL, 'admin', '2027-01-02 14:57:47.968858+00', '2027-01-02 14:57:47.974733+00', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pawl.agent_versions VALUES ('01a2d6e8-25d6-71fd-a5aa-081d48121cd5', '01a2d6e8-25d2-776d-b98b-8cdfbcd4708f', 1, 'BUILT', false, '{"agent.py": "16053282b0c0c7bcd0c1ab4a7294bd7d30092717441e2aef6065151c25189b83"}', '{"upgrade": false, "activate": true}', NULL, NULL, NULL, 'cpython-311-linux-x86_64:none:62008adcc78ef4f3bcd43f6fbd46b09b29851f14aa1ed878955f293be8498123', NULL, 'Compiling 1 file
', NULL, 'admin', '2027-01-02 14:57:47.99028+00', '2027-01-02 14:57:48.003846+00', '2027-01-02 14:57:48.003846+00', NULL, NULL, '2027-01-02 14:57:48.003846+00', NULL, NULL);
INSERT INTO pawl.agent_versions VALUES ('01a2d6e8-2635-772b-a35b-4c8d66c9e32a', '01a2d6e8-2631-7696-98ff-e19f93b5f2f1', 1, 'BUILT', false, '{"agent.py": "044056f12c69e9219df907dd27a748c4ea373766a82782f097a4edf93908f132"}', '{"upgrade": false, "activate": true}', NULL, NULL, NULL, 'cpython-311-linux-x86_64:none:cb930ecbf7c39393502acbd3c5cfa7e4fb6f17a9bb2f706d19c814e2bd5aa020', NULL, 'Compiling 1 file
', NULL, 'admin', '2027-01-02 14:57:48.085631+00', '2027-01-02 14:57:48.099444+00', '2027-01-02 14:57:48.099444+00', NULL, NULL, '2027-01-02 14:57:48.099444+00', NULL, NULL);
INSERT INTO pawl.agent_versions VALUES ('01a2d6e8-27da-744a-88a9-fb82633100a9', '01a2d6e8-27d5-753e-bfc3-7bd4100f3270', 1, 'BUILDING', false, '{"agent.py": "cf78f517a010a27a659a67e16069eb84ead062e3b379faca157d1a86664e50fa", "requirements.txt": "840c3c45a67b321f2fcdfa2a4ba5eb5cc09f0b10a95e59c731ff200a571727f3"}', '{"upgrade": false, "activate": true}', NULL, NULL, NULL, NULL, NULL, '', NULL, 'admin', '2027-01-02 14:57:48.506378+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL);


INSERT INTO pawl.agents VALUES ('01a2d6e8-0788-76bd-b90b-566ed4226324', 'default', 'single-step', 'PYTHON', 'import greeting, pawl
pawl.output(greeting.VERSION)
', NULL, '2027-01-02 14:57:40.230926+00', NULL, 0, 0, NULL, NULL, NULL);
INSERT INTO pawl.agents VALUES ('01a2d6e8-0770-72a6-b253-5325e78719f7', 'default', 'single', 'PYTHON', 'import greeting, pawl
who = pawl.params["who"]
pawl.call("tool.shop.note", {"who": who})
pawl.output([greeting.VERSION, pawl.call("tool.shop.refund", {"who": who, "amount": 5})["did"]])
', NULL, '2027-01-02 14:57:40.207472+00', '01a2d6e8-0dfb-7689-ad0a-96e02e092915', 1, 1, NULL, NULL, NULL);
INSERT INTO pawl.agents VALUES ('01a2d6e8-0e64-7379-abc5-93563e9716a1', 'default', 'packaged-py', 'PYTHON', 'import pawl
pawl.output("v2")
', NULL, '2027-01-02 14:57:41.986708+00', '01a2d6e8-25ab-730c-965d-d832b0b5da3a', 3, 2, NULL, NULL, NULL);
INSERT INTO pawl.agents VALUES ('01a2d6e8-1af6-76cf-80bc-b3e38822eb45', 'default', 'requests-ts', 'NODE', 'import * as pawl from ''pawl/agent'';
const attempt = (uses, args) => pawl.call(uses, args).catch((error) => error.code);
async function ask(content, more = {}) {
  const body = JSON.stringify({ model: pawl.model, messages: [{ role: ''user'', content }], ...more });
  const answer = await (await fetch(process.env.OPENAI_BASE_URL + ''/chat/completions'', { method: ''POST'', body })).json();
  return answer.error?.code ?? answer.choices[0].message.content;
}
const { who } = pawl.params;
const ticket = await pawl.step(''draw'', async () => {
  const ticket = crypto.randomUUID();
  await pawl.call(''tool.shop.note'', { who, ticket });
  return ticket;
});
const send = async (path, init = {}) => (await (await fetch(pawl.toolUrl(''shop'') + path, init)).json()).did;
const post = (path, type, body) => send(path, { method: ''POST'', headers: { ''content-type'': type }, body });
const did = [
  await send(''/orders/7?who='' + who + ''&expand=lines''),
  await post(''/notes'', ''application/json'', JSON.stringify({ who, text: ''é'' })),
  await post(''/notes'', ''application/x-www-form-urlencoded'', ''who='' + who + ''&text=a+b&tag=1&tag=2''),
  await post(''/notes?who='' + who, ''application/octet-stream'', Uint8Array.of(0, 255, 254, 128)),
  await post(''/refunds'', ''application/json'', JSON.stringify({ who, amount: 5, ticket })),
];
pawl.output({ ticket, did });
', NULL, '2027-01-02 14:57:45.206116+00', '01a2d6e8-1afb-7309-99a0-f8f5c0ad4848', 1, 1, NULL, NULL, NULL);
INSERT INTO pawl.agents VALUES ('01a2d6e8-139a-77c1-adf4-75e0be50754f', 'default', 'packaged-ts', 'NODE', 'import { version } from ''greeting'';
import * as pawl from ''pawl/agent'';
const { who } = pawl.params;
await pawl.call(''tool.shop.note'', { who });
pawl.output([version, (await pawl.call(''tool.shop.refund'', { who, amount: 5 })).did]);
', NULL, '2027-01-02 14:57:43.321535+00', '01a2d6e8-13a8-703a-b2d5-16ac7383e37d', 1, 1, NULL, NULL, NULL);
INSERT INTO pawl.agents VALUES ('01a2d6e8-175b-737b-9ca7-f0547d347827', 'default', 'clock-py', 'PYTHON', 'import json, os, time, urllib.error, urllib.request, pawl
def attempt(uses, args=None):
    try:
        return pawl.call(uses, args)
    except pawl.CallError as error:
        return error.code
def fetch(url, body=None, method=None, headers={}):
    data = json.dumps(body).encode() if isinstance(body, (dict, list)) else body
    try:
        return json.load(urllib.request.urlopen(urllib.request.Request(url, data, headers, method=method)))
    except urllib.error.HTTPError as error:
        return error.headers["pawl-error"] or error.code
def ask(prompt, **more):
    body = {"model": pawl.model, "messages": [{"role": "user", "content": prompt}], **more}
    answer = fetch(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)
    return answer["choices"][0]["message"]["content"] if isinstance(answer, dict) else answer
from datetime import datetime
answers = [ask(f"{topic} as of {datetime.now().isoformat()}") for topic in ["weather"]]
pawl.call("tool.shop.refund", {"who": pawl.params["who"], "amount": 5, "why": answers})
pawl.output(answers)
', NULL, '2027-01-02 14:57:44.283184+00', '01a2d6e8-175f-72d6-aed1-863e8c399c1c', 1, 1, NULL, NULL, NULL);
INSERT INTO pawl.agents VALUES ('01a2d6e8-1824-714a-a9d7-3ebfad5edea4', 'default', 'clock-ts', 'NODE', 'import * as pawl from ''pawl/agent'';
const attempt = (uses, args) => pawl.call(uses, args).catch((error) => error.code);
async function ask(content, more = {}) {
  const body = JSON.stringify({ model: pawl.model, messages: [{ role: ''user'', content }], ...more });
  const answer = await (await fetch(process.env.OPENAI_BASE_URL + ''/chat/completions'', { method: ''POST'', body })).json();
  return answer.error?.code ?? answer.choices[0].message.content;
}
const answers: string[] = [];
for (const topic of ["weather"]) answers.push(await ask(topic + '' as of '' + new Date().toISOString()));
await pawl.call(''tool.shop.refund'', { who: pawl.params.who, amount: 5, why: answers });
pawl.output(answers);
', NULL, '2027-01-02 14:57:44.483819+00', '01a2d6e8-1828-776c-815c-af0d6c6a2aa3', 1, 1, NULL, NULL, NULL);
INSERT INTO pawl.agents VALUES ('01a2d6e8-1e9d-714d-b111-4474f7076cc6', 'default', 'hasty', 'PYTHON', 'import helper
PARAMS = [{"name": "who", "type": "string", "required": True}]
helper.main()
', '[{"name":"who","type":"string","required":true,"label":"who"}]', '2027-01-02 14:57:46.140819+00', '01a2d6e8-1ea1-7051-ae07-94c18aa36d45', 1, 1, NULL, NULL, NULL);
INSERT INTO pawl.agents VALUES ('01a2d6e8-18da-75ce-abcc-ca2f3afcef5c', 'default', 'two-clocks-py', 'PYTHON', 'import json, os, time, urllib.error, urllib.request, pawl
def attempt(uses, args=None):
    try:
        return pawl.call(uses, args)
    except pawl.CallError as error:
        return error.code
def fetch(url, body=None, method=None, headers={}):
    data = json.dumps(body).encode() if isinstance(body, (dict, list)) else body
    try:
        return json.load(urllib.request.urlopen(urllib.request.Request(url, data, headers, method=method)))
    except urllib.error.HTTPError as error:
        return error.headers["pawl-error"] or error.code
def ask(prompt, **more):
    body = {"model": pawl.model, "messages": [{"role": "user", "content": prompt}], **more}
    answer = fetch(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)
    return answer["choices"][0]["message"]["content"] if isinstance(answer, dict) else answer
from datetime import datetime
answers = [ask(f"{topic} as of {datetime.now().isoformat()}") for topic in ["weather","traffic"]]
pawl.call("tool.shop.refund", {"who": pawl.params["who"], "amount": 5, "why": answers})
pawl.output(answers)
', NULL, '2027-01-02 14:57:44.665369+00', '01a2d6e8-18df-72c8-bcec-2ebe3fe55d64', 1, 1, NULL, NULL, NULL);
INSERT INTO pawl.agents VALUES ('01a2d6e8-196e-70a1-9563-7d54236e8701', 'default', 'two-clocks-ts', 'NODE', 'import * as pawl from ''pawl/agent'';
const attempt = (uses, args) => pawl.call(uses, args).catch((error) => error.code);
async function ask(content, more = {}) {
  const body = JSON.stringify({ model: pawl.model, messages: [{ role: ''user'', content }], ...more });
  const answer = await (await fetch(process.env.OPENAI_BASE_URL + ''/chat/completions'', { method: ''POST'', body })).json();
  return answer.error?.code ?? answer.choices[0].message.content;
}
const answers: string[] = [];
for (const topic of ["weather","traffic"]) answers.push(await ask(topic + '' as of '' + new Date().toISOString()));
await pawl.call(''tool.shop.refund'', { who: pawl.params.who, amount: 5, why: answers });
pawl.output(answers);
', NULL, '2027-01-02 14:57:44.813937+00', '01a2d6e8-1972-776d-9db5-68755438995f', 1, 1, NULL, NULL, NULL);
INSERT INTO pawl.agents VALUES ('01a2d6e8-1a3b-776a-9c76-fbb380b859fb', 'default', 'requests-py', 'PYTHON', 'import json, os, time, urllib.error, urllib.request, pawl
def attempt(uses, args=None):
    try:
        return pawl.call(uses, args)
    except pawl.CallError as error:
        return error.code
def fetch(url, body=None, method=None, headers={}):
    data = json.dumps(body).encode() if isinstance(body, (dict, list)) else body
    try:
        return json.load(urllib.request.urlopen(urllib.request.Request(url, data, headers, method=method)))
    except urllib.error.HTTPError as error:
        return error.headers["pawl-error"] or error.code
def ask(prompt, **more):
    body = {"model": pawl.model, "messages": [{"role": "user", "content": prompt}], **more}
    answer = fetch(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)
    return answer["choices"][0]["message"]["content"] if isinstance(answer, dict) else answer
import uuid
who, shop = pawl.params["who"], pawl.tool_url("shop")
def draw():
    ticket = str(uuid.uuid4())
    pawl.call("tool.shop.note", {"who": who, "ticket": ticket})
    return ticket
ticket = pawl.step("draw", draw)
FORM = {"content-type": "application/x-www-form-urlencoded"}
answers = [
    fetch(f"{shop}/orders/7?who={who}&expand=lines"),
    fetch(f"{shop}/notes", {"who": who, "text": "é"}, headers={"content-type": "application/json"}),
    fetch(f"{shop}/notes", f"who={who}&text=a+b&tag=1&tag=2".encode(), headers=FORM),
    fetch(f"{shop}/notes?who={who}", bytes([0, 255, 254, 128]), headers={"content-type": "application/octet-stream"}),
    fetch(f"{shop}/refunds", f"who={who}&amount=5&ticket={ticket}".encode(), headers=FORM),
]
pawl.output({"ticket": ticket, "did": [answer["did"] for answer in answers]})
', NULL, '2027-01-02 14:57:45.017859+00', '01a2d6e8-1a40-74da-b2bb-acc8023364ee', 1, 1, NULL, NULL, NULL);
INSERT INTO pawl.agents VALUES ('01a2d6e8-25d2-776d-b98b-8cdfbcd4708f', 'default', 'echo', 'PYTHON', 'import pawl
pawl.output(pawl.params)
', NULL, '2027-01-02 14:57:47.985447+00', '01a2d6e8-25d6-71fd-a5aa-081d48121cd5', 1, 1, NULL, NULL, NULL);
INSERT INTO pawl.agents VALUES ('01a2d6e8-2631-7696-98ff-e19f93b5f2f1', 'default', 'crashing', 'PYTHON', 'raise ValueError("no")', NULL, '2027-01-02 14:57:48.081136+00', '01a2d6e8-2635-772b-a35b-4c8d66c9e32a', 1, 1, NULL, NULL, NULL);
INSERT INTO pawl.agents VALUES ('01a2d6e8-27d5-753e-bfc3-7bd4100f3270', 'default', 'late', 'PYTHON', NULL, NULL, '2027-01-02 14:57:48.499199+00', NULL, 1, 0, NULL, NULL, NULL);


INSERT INTO pawl.api_keys VALUES ('01a2d6e7-f945-776f-96cc-eb1e02ba0e17', 'default', 'approver', 'b1fb238e9eda108c3f4f481b09f8f412b57564ee9c8ebcaddf75813edd2a8a90', '{READ,APPROVE}', '2027-01-02 14:57:36.579711+00', NULL);
INSERT INTO pawl.api_keys VALUES ('01a2d6e7-f94e-704d-8058-78aa2762d0d2', 'staging', 'staging', 'e3ba078ea522e98d09968b9d3153b6caef1c838ed2b3d0515cf02c6494c466d7', '{READ}', '2027-01-02 14:57:36.589089+00', NULL);
INSERT INTO pawl.api_keys VALUES ('01a2d6e7-f955-7598-a81b-42f647507293', 'default', 'revoked', 'dac1cf473f115c60a3e15acae06f120473b79a16ce29888d7dccbca988334ae8', '{READ}', '2027-01-02 14:57:36.596054+00', '2027-01-02 14:57:36.603702+00');


INSERT INTO pawl.approvals VALUES ('01a2d6e8-0c61-709a-8dda-aa16ea2454a4', '01a2d6e8-0a2c-718e-946c-906670d33337', 'default', 2, 'tool.shop.refund', '{"who":"single-file","amount":5}', 'tool.shop.refund', '{APPROVE,REJECT}', 'PENDING', '2027-01-02 14:57:41.532747+00', '2027-01-09 14:57:41.532747+00', NULL, NULL, NULL, NULL);
INSERT INTO pawl.approvals VALUES ('01a2d6e8-0cc4-75af-9b96-aa2fea120b11', '01a2d6e8-0cb8-707b-8f4a-ee98cdf1671a', 'default', 2, 'tool.shop.refund', '{"amount":5,"who":"with-single-file"}', 'tool.shop.refund', '{APPROVE,REJECT}', 'PENDING', '2027-01-02 14:57:41.625859+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO pawl.approvals VALUES ('01a2d6e8-0e21-7558-933b-76b8afe294a0', '01a2d6e8-0dfc-70bb-88bc-ff2ffb38cc81', 'default', 2, 'tool.shop.refund', '{"who":"adopted","amount":5}', 'tool.shop.refund', '{APPROVE,REJECT}', 'PENDING', '2027-01-02 14:57:41.974417+00', '2027-01-09 14:57:41.974417+00', NULL, NULL, NULL, NULL);
INSERT INTO pawl.approvals VALUES ('01a2d6e8-1353-75ae-a49c-f3d2dbba8bd5', '01a2d6e8-132b-7469-b162-9662521d546e', 'default', 2, 'tool.shop.refund', '{"who":"packaged-py","amount":5}', 'tool.shop.refund', '{APPROVE,REJECT}', 'PENDING', '2027-01-02 14:57:43.30577+00', '2027-01-09 14:57:43.30577+00', NULL, NULL, NULL, NULL);
INSERT INTO pawl.approvals VALUES ('01a2d6e8-171b-70f8-9612-31dc5ca6944e', '01a2d6e8-16cf-722a-9773-c4668f01223f', 'default', 2, 'tool.shop.refund', '{"who":"packaged-ts","amount":5}', 'tool.shop.refund', '{APPROVE,REJECT}', 'PENDING', '2027-01-02 14:57:44.273821+00', '2027-01-09 14:57:44.273821+00', NULL, NULL, NULL, NULL);
INSERT INTO pawl.approvals VALUES ('01a2d6e8-17e4-73eb-8a5b-106e24dd0b7c', '01a2d6e8-178f-74ca-9769-643da6c12dda', 'default', 2, 'tool.shop.refund', '{"who":"clock-py","amount":5,"why":["About weather"]}', 'tool.shop.refund', '{APPROVE,REJECT}', 'PENDING', '2027-01-02 14:57:44.473045+00', '2027-01-09 14:57:44.473045+00', NULL, NULL, NULL, NULL);
INSERT INTO pawl.approvals VALUES ('01a2d6e8-1895-75cc-a2f0-ec9f99ff367f', '01a2d6e8-183c-752c-9bb2-937dd6e3d1f9', 'default', 2, 'tool.shop.refund', '{"who":"clock-ts","amount":5,"why":["About weather"]}', 'tool.shop.refund', '{APPROVE,REJECT}', 'PENDING', '2027-01-02 14:57:44.653101+00', '2027-01-09 14:57:44.653101+00', NULL, NULL, NULL, NULL);
INSERT INTO pawl.approvals VALUES ('01a2d6e8-1931-74ba-9e7f-71c1cda57832', '01a2d6e8-18f9-76f8-a540-700ba0d38921', 'default', 3, 'tool.shop.refund', '{"who":"two-clocks-py","amount":5,"why":["About weather","About traffic"]}', 'tool.shop.refund', '{APPROVE,REJECT}', 'PENDING', '2027-01-02 14:57:44.806579+00', '2027-01-09 14:57:44.806579+00', NULL, NULL, NULL, NULL);
INSERT INTO pawl.approvals VALUES ('01a2d6e8-19f7-73ec-83eb-ee36f2a6cfff', '01a2d6e8-1988-753c-827e-1acc747126d6', 'default', 3, 'tool.shop.refund', '{"who":"two-clocks-ts","amount":5,"why":["About weather","About traffic"]}', 'tool.shop.refund', '{APPROVE,REJECT}', 'PENDING', '2027-01-02 14:57:45.0083+00', '2027-01-09 14:57:45.0083+00', NULL, NULL, NULL, NULL);
INSERT INTO pawl.approvals VALUES ('01a2d6e8-1ab8-750d-bd96-ab1cf9430973', '01a2d6e8-1a63-717a-afd2-42625779f8b7', 'default', 6, 'tool.shop.refund', '{"who":"requests-py","amount":5,"ticket":"b79bd839-94d5-471d-916c-fb00343dab1b"}', 'tool.shop.refund', '{APPROVE,REJECT}', 'PENDING', '2027-01-02 14:57:45.197724+00', '2027-01-09 14:57:45.197724+00', NULL, NULL, NULL, NULL);
INSERT INTO pawl.approvals VALUES ('01a2d6e8-1b8b-7097-8536-2382d0aa5dd1', '01a2d6e8-1b15-719c-94f5-0718de64fd39', 'default', 6, 'tool.shop.refund', '{"who":"requests-ts","amount":5,"ticket":"90f27556-e25f-4a52-82b4-fe0dd6f1086a"}', 'tool.shop.refund', '{APPROVE,REJECT}', 'PENDING', '2027-01-02 14:57:45.41211+00', '2027-01-09 14:57:45.41211+00', NULL, NULL, NULL, NULL);
INSERT INTO pawl.approvals VALUES ('01a2d6e8-1c12-73bd-a961-88ee7ae2fb09', '01a2d6e8-1bd6-7439-a210-77eb3c6f91ed', 'default', 2, 'tool.shop.refund', '{"who":"with-child","amount":5}', 'tool.shop.refund', '{APPROVE,REJECT}', 'PENDING', '2027-01-02 14:57:45.545216+00', '2027-01-09 14:57:45.545216+00', NULL, NULL, NULL, NULL);
INSERT INTO pawl.approvals VALUES ('01a2d6e8-1c70-77aa-85af-a9c8a285a58f', '01a2d6e8-1c53-747f-bbdf-f691da2eac0c', 'default', 5, 'tool.shop.refund', '{"who":"loop","amount":5}', 'tool.shop.refund', '{APPROVE,REJECT}', 'PENDING', '2027-01-02 14:57:45.636887+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO pawl.approvals VALUES ('01a2d6e8-1d5a-707d-93ac-8d5870590d96', '01a2d6e8-1d52-7183-8471-61e37a647223', 'default', 2, 'tool.shop.refund', '{"who":"rejected","amount":5}', 'tool.shop.refund', '{APPROVE,REJECT}', 'PENDING', '2027-01-02 14:57:45.870543+00', '2027-01-09 14:57:45.870543+00', NULL, NULL, NULL, NULL);
INSERT INTO pawl.approvals VALUES ('01a2d6e8-1da0-71c6-96e2-2fdf38cdbf38', '01a2d6e8-1d96-75d8-816d-7c633f8d5750', 'default', 2, 'tool.shop.refund', '{"who":"elsewhere-py","amount":5}', 'tool.shop.refund', '{APPROVE,REJECT}', 'PENDING', '2027-01-02 14:57:45.941449+00', '2027-01-09 14:57:45.941449+00', NULL, NULL, NULL, NULL);
INSERT INTO pawl.approvals VALUES ('01a2d6e8-1e15-76f8-86a6-a25f9c265df4', '01a2d6e8-1dde-772d-8bb1-2c105dd0b178', 'default', 2, 'tool.shop.refund', '{"who":"elsewhere-ts","amount":5}', 'tool.shop.refund', '{APPROVE,REJECT}', 'PENDING', '2027-01-02 14:57:46.059374+00', '2027-01-09 14:57:46.059374+00', NULL, NULL, NULL, NULL);
INSERT INTO pawl.approvals VALUES ('01a2d6e8-1cc1-75c3-83cf-42a64b5a1f3e', '01a2d6e8-1cab-763a-8c3c-d325eb6ca4a7', 'default', 2, 'tool.shop.refund', '{"who":"finished","amount":5}', 'tool.shop.refund', '{APPROVE,REJECT}', 'APPROVED', '2027-01-02 14:57:45.717548+00', '2027-01-09 14:57:45.717548+00', 'admin', '2027-01-02 14:57:46.079069+00', NULL, NULL);
INSERT INTO pawl.approvals VALUES ('01a2d6e8-20c7-74b9-9e6c-148d57ff3fce', '01a2d6e8-20b0-756a-b8ec-3a078b5f2f79', 'default', 2, 'tool.shop.refund', '{"who":"expiring","amount":5}', 'tool.shop.refund', '{APPROVE,REJECT}', 'PENDING', '2027-01-02 14:57:46.747967+00', '2027-01-02 15:57:46.747967+00', NULL, NULL, NULL, NULL);
INSERT INTO pawl.approvals VALUES ('01a2d6e8-1d16-70af-94b1-596a5d30face', '01a2d6e8-1cfc-739a-af76-47e6173432fd', 'default', 2, 'tool.shop.refund', '{"who":"decided","amount":5}', 'tool.shop.refund', '{APPROVE,REJECT}', 'APPROVED', '2027-01-02 14:57:45.802282+00', '2027-01-09 14:57:45.802282+00', 'admin', '2027-01-02 14:57:48.491082+00', NULL, NULL);


INSERT INTO pawl.artifacts VALUES ('27508966328d62e12658056bd249ef1a5ba8cb5f3f850eac78dffbc42425fab0', 'agentic.dev/graph/v1', '\x7b226167656e7473223a7b22636c65726b223a7b22636f6e73747261696e7473223a7b226d6178497465726174696f6e73223a382c2272657175697265537472756374757265644f7574707574223a66616c73657d2c22696e737472756374696f6e73223a2254616b652061206e6f74652c20616e64207468656e20726566756e642e222c226d6f64656c223a226f70656e61692f736d616c6c222c226d6f64656c73223a5b5d2c22746f6f6c73223a5b2273686f70225d7d2c22636c6f636b2d7079223a7b22636f6e73747261696e7473223a7b2272657175697265537472756374757265644f7574707574223a66616c73657d2c226d6f64656c223a226f70656e61692f736d616c6c222c226d6f64656c73223a5b5d2c22706f6c696379223a2270617469656e74222c22746f6f6c73223a5b2273686f70225d7d2c22636c6f636b2d7473223a7b22636f6e73747261696e7473223a7b2272657175697265537472756374757265644f7574707574223a66616c73657d2c226d6f64656c223a226f70656e61692f736d616c6c222c226d6f64656c73223a5b5d2c22706f6c696379223a2270617469656e74222c22746f6f6c73223a5b2273686f70225d7d2c226861737479223a7b22636f6e73747261696e7473223a7b2272657175697265537472756374757265644f7574707574223a66616c73657d2c226d6f64656c73223a5b5d2c22706f6c696379223a226861737479222c22746f6f6c73223a5b2273686f70225d7d2c227061636b616765642d7079223a7b22636f6e73747261696e7473223a7b2272657175697265537472756374757265644f7574707574223a66616c73657d2c226d6f64656c223a226f70656e61692f736d616c6c222c226d6f64656c73223a5b5d2c22706f6c696379223a2270617469656e74222c22746f6f6c73223a5b2273686f70225d7d2c227061636b616765642d7473223a7b22636f6e73747261696e7473223a7b2272657175697265537472756374757265644f7574707574223a66616c73657d2c226d6f64656c223a226f70656e61692f736d616c6c222c226d6f64656c73223a5b5d2c22706f6c696379223a2270617469656e74222c22746f6f6c73223a5b2273686f70225d7d2c2272657175657374732d7079223a7b22636f6e73747261696e7473223a7b2272657175697265537472756374757265644f7574707574223a66616c73657d2c226d6f64656c223a226f70656e61692f736d616c6c222c226d6f64656c73223a5b5d2c22706f6c696379223a2270617469656e74222c22746f6f6c73223a5b2273686f70225d7d2c2272657175657374732d7473223a7b22636f6e73747261696e7473223a7b2272657175697265537472756374757265644f7574707574223a66616c73657d2c226d6f64656c223a226f70656e61692f736d616c6c222c226d6f64656c73223a5b5d2c22706f6c696379223a2270617469656e74222c22746f6f6c73223a5b2273686f70225d7d2c2273696e676c65223a7b22636f6e73747261696e7473223a7b2272657175697265537472756374757265644f7574707574223a66616c73657d2c226d6f64656c223a226f70656e61692f736d616c6c222c226d6f64656c73223a5b5d2c22706f6c696379223a2270617469656e74222c22746f6f6c73223a5b2273686f70225d7d2c2273696e676c652d73746570223a7b22636f6e73747261696e7473223a7b2272657175697265537472756374757265644f7574707574223a66616c73657d2c226d6f64656c73223a5b5d2c22746f6f6c73223a5b5d7d2c2274776f2d636c6f636b732d7079223a7b22636f6e73747261696e7473223a7b2272657175697265537472756374757265644f7574707574223a66616c73657d2c226d6f64656c223a226f70656e61692f736d616c6c222c226d6f64656c73223a5b5d2c22706f6c696379223a2270617469656e74222c22746f6f6c73223a5b2273686f70225d7d2c2274776f2d636c6f636b732d7473223a7b22636f6e73747261696e7473223a7b2272657175697265537472756374757265644f7574707574223a66616c73657d2c226d6f64656c223a226f70656e61692f736d616c6c222c226d6f64656c73223a5b5d2c22706f6c696379223a2270617469656e74222c22746f6f6c73223a5b2273686f70225d7d7d2c226e616d65223a2274657374222c22706f6c6963696573223a7b226861737479223a7b22617070726f76616c73223a7b2272657175697265416c6c546f6f6c73223a66616c73652c227265717569726564466f72223a5b5d2c2274696d656f75745365636f6e6473223a333630307d2c22657865637574696f6e223a7b2272657175697265537472756374757265644f7574707574223a66616c73657d2c226869746c223a7b22696e746572727570744f6e223a7b7d7d7d2c2270617469656e74223a7b22617070726f76616c73223a7b2272657175697265416c6c546f6f6c73223a66616c73652c227265717569726564466f72223a5b5d2c2274696d656f75745365636f6e6473223a3630343830307d2c22657865637574696f6e223a7b2272657175697265537472756374757265644f7574707574223a66616c73657d2c226869746c223a7b22696e746572727570744f6e223a7b7d7d7d7d2c2270726f766964657273223a7b226f70656e6169223a7b226170694b657946726f6d223a22656e763a4d4f44454c5f4b4559222c226261736555726c223a22687474703a2f2f3132372e34372e34372e313a32343734372f7631222c2270726963696e67223a7b22736d616c6c223a7b22696e7075745573645065724d696c6c696f6e223a31302c226f75747075745573645065724d696c6c696f6e223a31307d7d2c2274797065223a226f70656e6169227d7d2c22746f6f6c73223a7b2273686f70223a7b2268747470223a7b226261736555726c223a22687474703a2f2f3132372e34372e34372e313a3234373437222c2268656164657273223a7b22617574686f72697a6174696f6e223a2242656172657220656e763a53484f505f544f4b454e227d7d2c226f7065726174696f6e73223a7b226e6f7465223a7b2265666665637473223a5b2273686f702e7772697465225d2c226d6574686f64223a22504f5354222c2270617468223a222f6e6f746573222c22736166657479223a7b2274727573746564223a747275657d7d2c226f72646572223a7b2265666665637473223a5b2273686f702e72656164225d2c226d6574686f64223a22474554222c2270617468223a222f6f72646572732f7b69647d222c22736166657479223a7b7d7d2c22726566756e64223a7b2265666665637473223a5b2273686f702e6d6f6e6579225d2c226d6574686f64223a22504f5354222c2270617468223a222f726566756e6473222c22736166657479223a7b7d2c22736368656d61223a7b2270726f70657274696573223a7b22616d6f756e74223a7b226d6178696d756d223a3130302c2274797065223a226e756d626572227d7d2c227265717569726564223a5b22616d6f756e74225d2c2274797065223a226f626a656374227d7d7d2c227265747279223a7b226261636b6f6666223a226578706f6e656e7469616c222c226d6178417474656d707473223a317d2c22736166657479223a7b7d2c2274797065223a2268747470227d7d2c22776f726b666c6f7773223a7b22776974682d6368696c64223a7b226f7574707574223a7b2276616c7565223a22247b73746570732e6c6173742e6f75747075747d227d2c227374657073223a5b7b226964223a226e6f7465222c2275736573223a22746f6f6c2e73686f702e6e6f7465222c2277697468223a7b2277686f223a22247b696e7075742e77686f7d227d7d2c7b226167656e74223a227061636b616765642d7473222c226964223a226c617374222c2277697468223a7b2277686f223a22247b696e7075742e77686f7d227d7d5d7d2c22776974682d6c6f6f70223a7b226f7574707574223a7b2276616c7565223a22247b73746570732e6c6173742e6f75747075747d227d2c227374657073223a5b7b226964223a226e6f7465222c2275736573223a22746f6f6c2e73686f702e6e6f7465222c2277697468223a7b2277686f223a22247b696e7075742e77686f7d227d7d2c7b226167656e74223a22636c65726b222c226964223a226c617374222c2277697468223a7b2277686f223a22247b696e7075742e77686f7d227d7d5d7d2c22776974682d73696e676c652d66696c65223a7b226f7574707574223a7b2276616c7565223a22247b73746570732e6c6173742e6f75747075747d227d2c227374657073223a5b7b226964223a226e6f7465222c2275736573223a22746f6f6c2e73686f702e6e6f7465222c2277697468223a7b2277686f223a22247b696e7075742e77686f7d227d7d2c7b226964223a22726566756e64222c2275736573223a22746f6f6c2e73686f702e726566756e64222c2277697468223a7b22616d6f756e74223a352c2277686f223a22247b696e7075742e77686f7d227d7d2c7b226167656e74223a2273696e676c652d73746570222c226964223a226c617374222c2277697468223a7b2277686f223a22247b696e7075742e77686f7d227d7d5d7d7d7d');
INSERT INTO pawl.artifacts VALUES ('de35916eae2beb814ec2f73652766c68ad989f73b9bcad764967d9962ad2b500', 'agentic.dev/manifest/v1', '\x5b7b22636c6f736564223a747275652c226f7065726174696f6e73223a5b7b2265666665637473223a5b2273686f702e7772697465225d2c226e616d65223a226e6f7465227d2c7b2265666665637473223a5b2273686f702e72656164225d2c226e616d65223a226f72646572227d2c7b2265666665637473223a5b2273686f702e6d6f6e6579225d2c226e616d65223a22726566756e64227d5d2c22746f6f6c223a2273686f70227d5d');


INSERT INTO pawl.backlog VALUES ('runs', 'default', '01a2d6e8-25d2-776d-b98b-8cdfbcd4708f', 0, 'run', '{"runId":"01a2d6e8-27b5-71e6-8c88-480a603a5a05","environment":"default","agentId":"01a2d6e8-25d2-776d-b98b-8cdfbcd4708f","versionId":"01a2d6e8-25d6-71fd-a5aa-081d48121cd5"}');
INSERT INTO pawl.backlog VALUES ('runs', 'default', '01a2d6e8-25d2-776d-b98b-8cdfbcd4708f', 1, 'run', '{"runId":"01a2d6e8-27b9-751d-8039-fabb15bb576b","environment":"default","agentId":"01a2d6e8-25d2-776d-b98b-8cdfbcd4708f","versionId":"01a2d6e8-25d6-71fd-a5aa-081d48121cd5"}');
INSERT INTO pawl.backlog VALUES ('runs', 'default', '01a2d6e8-25d2-776d-b98b-8cdfbcd4708f', 2, 'run', '{"runId":"01a2d6e8-27bd-7794-ba7f-6ea8ab5f0238","environment":"default","agentId":"01a2d6e8-25d2-776d-b98b-8cdfbcd4708f","versionId":"01a2d6e8-25d6-71fd-a5aa-081d48121cd5"}');


INSERT INTO pawl.blob_claims VALUES ('8b376087b27b10bcb71d8da2299296b39a7d4dacbeb2807b352e3c4f444a2c43', '2027-01-02 14:57:41.379191+00');
INSERT INTO pawl.blob_claims VALUES ('1ede22e4f08ec277add63d780f36780e011a0856969cb6037a8e72ef02d78c85', '2027-01-02 14:57:41.71493+00');
INSERT INTO pawl.blob_claims VALUES ('ad96e55622179cc71177df64cd3b7f6a5ea925e9dc2ca5c74f7875e2ca18f746', '2027-01-02 14:57:41.796141+00');
INSERT INTO pawl.blob_claims VALUES ('d48df8a62155994bf21d3ae9e2e4bce3af901bd3acf44e5b9a4f47b9fb79fac4', '2027-01-02 14:57:44.112391+00');
INSERT INTO pawl.blob_claims VALUES ('84260ef677e8ed7dfe71f7f47d6f03a2aad8ea89282351adae2e414d512acdda', '2027-01-02 14:57:44.129723+00');
INSERT INTO pawl.blob_claims VALUES ('c6fc84cc7f9810e7d8a5e9e1a220fa1b31309c8bd51afe9b33356d996636bed7', '2027-01-02 14:57:44.325048+00');
INSERT INTO pawl.blob_claims VALUES ('8c19c22189910caa22423f5244afcf8060bf768043e2404a22b7ea3fe56658a4', '2027-01-02 14:57:44.498665+00');
INSERT INTO pawl.blob_claims VALUES ('4fe43fdc351498a38420f0e029c6bf818cddc8e14d8bc0c6d22933b10f207015', '2027-01-02 14:57:44.686814+00');
INSERT INTO pawl.blob_claims VALUES ('6a5958db16aeaac83955e2f1df1095d8f478f3bada5800dd9ff2880d4363072e', '2027-01-02 14:57:44.831882+00');
INSERT INTO pawl.blob_claims VALUES ('d99dd44f93770eb5fe6b0ff30c47f6e34149f392140528979067b7de6ed8ecb9', '2027-01-02 14:57:45.045938+00');
INSERT INTO pawl.blob_claims VALUES ('bc0ecca2859bbc1aeaf29c524cd948c80217e28299ae54b08322a99d02c9ef42', '2027-01-02 14:57:45.227286+00');
INSERT INTO pawl.blob_claims VALUES ('aa7bd44b6518d5104c6c981d342919d69faccc873b7f41f7e615c1d9d8ae1a5a', '2027-01-02 14:57:46.652146+00');
INSERT INTO pawl.blob_claims VALUES ('61671a0fd343b5840b4037a15f44f9d75a630bb75afdae7c0715f9966b7f9be6', '2027-01-02 14:57:46.659398+00');
INSERT INTO pawl.blob_claims VALUES ('d268a5dd09fc26c107a251c2e7249f439a984eb8867c8aae31138dccc50bc8a1', '2027-01-02 14:57:47.956681+00');
INSERT INTO pawl.blob_claims VALUES ('62008adcc78ef4f3bcd43f6fbd46b09b29851f14aa1ed878955f293be8498123', '2027-01-02 14:57:48.001805+00');
INSERT INTO pawl.blob_claims VALUES ('cb930ecbf7c39393502acbd3c5cfa7e4fb6f17a9bb2f706d19c814e2bd5aa020', '2027-01-02 14:57:48.095659+00');


INSERT INTO pawl.changes VALUES ('01a2d6e7-f913-72ec-a8ac-cc3165bca49d', 'default', 'admin', 'secret.set', 'secret:SHOP_TOKEN', '{}', '2027-01-02 14:57:36.513766+00');
INSERT INTO pawl.changes VALUES ('01a2d6e7-f927-7076-8372-70f440374aeb', 'default', 'admin', 'secret.set', 'secret:MODEL_KEY', '{}', '2027-01-02 14:57:36.548839+00');
INSERT INTO pawl.changes VALUES ('01a2d6e7-f930-723a-81a1-f84ef7d013be', 'staging', 'admin', 'environment.created', 'environment:staging', '{}', '2027-01-02 14:57:36.559186+00');
INSERT INTO pawl.changes VALUES ('01a2d6e7-f93b-70ea-bbb1-24552aa108ae', 'staging', 'admin', 'secret.set', 'secret:STAGING_TOKEN', '{}', '2027-01-02 14:57:36.56955+00');
INSERT INTO pawl.changes VALUES ('01a2d6e7-f946-77b2-a46c-8365c20ec27c', 'default', 'admin', 'key.created', 'key:01a2d6e7-f945-776f-96cc-eb1e02ba0e17', '{"name":"approver","scopes":["READ","APPROVE"]}', '2027-01-02 14:57:36.579711+00');
INSERT INTO pawl.changes VALUES ('01a2d6e7-f94e-704d-8058-7cdf05129568', 'staging', 'admin', 'key.created', 'key:01a2d6e7-f94e-704d-8058-78aa2762d0d2', '{"name":"staging","scopes":["READ"]}', '2027-01-02 14:57:36.589089+00');
INSERT INTO pawl.changes VALUES ('01a2d6e7-f955-7598-a81b-4634c795c414', 'default', 'admin', 'key.created', 'key:01a2d6e7-f955-7598-a81b-42f647507293', '{"name":"revoked","scopes":["READ"]}', '2027-01-02 14:57:36.596054+00');
INSERT INTO pawl.changes VALUES ('01a2d6e7-f95c-764b-aac0-d176405ce4a5', 'default', 'admin', 'key.revoked', 'key:01a2d6e7-f955-7598-a81b-42f647507293', '{"name":"revoked"}', '2027-01-02 14:57:36.603702+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-0190-7358-a2fb-9803e0acb485', NULL, 'admin', 'packages.allowed', 'packages:PYTHON', '{"specs":["greeting"]}', '2027-01-02 14:57:38.70279+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-0468-71c1-8a2e-d1b85a63df72', NULL, 'admin', 'packages.allowed', 'packages:NODE', '{"specs":["greeting"]}', '2027-01-02 14:57:39.431094+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-0765-7660-8540-0c3feaf81765', NULL, 'admin', 'packages.givenToSingleFiles', 'packages:PYTHON', '{"specs":["greeting"]}', '2027-01-02 14:57:40.192377+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-0772-706a-b4ac-2687294eb932', 'default', 'admin', 'agent.created', 'agent:single', '{"runtime":"PYTHON"}', '2027-01-02 14:57:40.207472+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-0780-72e2-b681-a575f6c2bb78', 'default', 'admin', 'code.saved', 'agent:single', '{}', '2027-01-02 14:57:40.22292+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-0788-76bd-b90b-5a3d816c1288', 'default', 'admin', 'agent.created', 'agent:single-step', '{"runtime":"PYTHON"}', '2027-01-02 14:57:40.230926+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-0790-708b-9512-0be210b49e7e', 'default', 'admin', 'code.saved', 'agent:single-step', '{}', '2027-01-02 14:57:40.239798+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-0a1e-7002-a7fc-bef8c3498a77', 'default', 'admin', 'snapshot.applied', 'snapshot', '{"digest":"c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1","previousDigest":null,"restored":false,"highRisks":17}', '2027-01-02 14:57:40.890695+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-0df2-70dd-8b19-a80fdfd8eeba', NULL, 'admin', 'flag.set', 'flag:AGENT_VERSIONED_DISPATCH_ENABLED', '{"enabled":true}', '2027-01-02 14:57:41.874491+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-0e65-721b-b550-370a3fef9114', 'default', 'admin', 'agent.created', 'agent:packaged-py', '{"runtime":"PYTHON"}', '2027-01-02 14:57:41.986708+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-0e75-777e-93e9-91c7b47ce7e1', 'default', 'admin', 'version.saved', 'agent:packaged-py', '{"version":1}', '2027-01-02 14:57:42.005495+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-131e-76e5-b5c7-fb89b8c02e7e', 'default', 'admin', 'version.activated', 'agent:packaged-py', '{"version":1}', '2027-01-02 14:57:43.198526+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-139b-769e-bbfd-73bd19f91489', 'default', 'admin', 'agent.created', 'agent:packaged-ts', '{"runtime":"NODE"}', '2027-01-02 14:57:43.321535+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-13a8-703a-b2d5-183ec4a2698b', 'default', 'admin', 'version.saved', 'agent:packaged-ts', '{"version":1}', '2027-01-02 14:57:43.336934+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-16c6-748b-91d2-bab88e935a7b', 'default', 'admin', 'version.activated', 'agent:packaged-ts', '{"version":1}', '2027-01-02 14:57:44.134876+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-175c-77c5-b0c6-ae42c9852c2b', 'default', 'admin', 'agent.created', 'agent:clock-py', '{"runtime":"PYTHON"}', '2027-01-02 14:57:44.283184+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-175f-72d6-aed1-8a463b3eebe3', 'default', 'admin', 'version.saved', 'agent:clock-py', '{"version":1}', '2027-01-02 14:57:44.287972+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-1787-71db-947a-1d665016aa1e', 'default', 'admin', 'version.activated', 'agent:clock-py', '{"version":1}', '2027-01-02 14:57:44.327382+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-1825-76a9-b7b2-ce2afbd85ec7', 'default', 'admin', 'agent.created', 'agent:clock-ts', '{"runtime":"NODE"}', '2027-01-02 14:57:44.483819+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-1828-776c-815c-b2e20f442f63', 'default', 'admin', 'version.saved', 'agent:clock-ts', '{"version":1}', '2027-01-02 14:57:44.488529+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-1835-76ca-91f6-2095b04e828e', 'default', 'admin', 'version.activated', 'agent:clock-ts', '{"version":1}', '2027-01-02 14:57:44.501359+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-18db-75bd-be88-61353d9cda33', 'default', 'admin', 'agent.created', 'agent:two-clocks-py', '{"runtime":"PYTHON"}', '2027-01-02 14:57:44.665369+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-18df-72c8-bcec-30f14e6c65c2', 'default', 'admin', 'version.saved', 'agent:two-clocks-py', '{"version":1}', '2027-01-02 14:57:44.671765+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-18f1-724a-9621-5745df13ae5a', 'default', 'admin', 'version.activated', 'agent:two-clocks-py', '{"version":1}', '2027-01-02 14:57:44.689761+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-196f-73e9-b1b6-311135034058', 'default', 'admin', 'agent.created', 'agent:two-clocks-ts', '{"runtime":"NODE"}', '2027-01-02 14:57:44.813937+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-1972-776d-9db5-6f202d8c823e', 'default', 'admin', 'version.saved', 'agent:two-clocks-ts', '{"version":1}', '2027-01-02 14:57:44.818277+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-1982-773a-9641-3b9265ad6413', 'default', 'admin', 'version.activated', 'agent:two-clocks-ts', '{"version":1}', '2027-01-02 14:57:44.834172+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-1a3c-721e-b700-bd5054ce0d43', 'default', 'admin', 'agent.created', 'agent:requests-py', '{"runtime":"PYTHON"}', '2027-01-02 14:57:45.017859+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-1a40-74da-b2bb-b3d48e0c4688', 'default', 'admin', 'version.saved', 'agent:requests-py', '{"version":1}', '2027-01-02 14:57:45.024729+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-1a58-752a-8d5a-f2481abf2bf1', 'default', 'admin', 'version.activated', 'agent:requests-py', '{"version":1}', '2027-01-02 14:57:45.048851+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-1af7-750b-9f42-a7af78dedeee', 'default', 'admin', 'agent.created', 'agent:requests-ts', '{"runtime":"NODE"}', '2027-01-02 14:57:45.206116+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-1afb-7309-99a0-fcecc3ae722d', 'default', 'admin', 'version.saved', 'agent:requests-ts', '{"version":1}', '2027-01-02 14:57:45.211895+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-1b0d-71ea-8c99-aa9e59b3b39d', 'default', 'admin', 'version.activated', 'agent:requests-ts', '{"version":1}', '2027-01-02 14:57:45.23017+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-1e6a-70ff-b9f7-a8ff7aa1609f', 'default', 'admin', 'approval.approved', 'run:01a2d6e8-1cab-763a-8c3c-d325eb6ca4a7', '{"approvalId":"01a2d6e8-1cc1-75c3-83cf-42a64b5a1f3e","uses":"tool.shop.refund"}', '2027-01-02 14:57:46.079069+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-1e9d-714d-b111-4896a01771c7', 'default', 'admin', 'agent.created', 'agent:hasty', '{"runtime":"PYTHON"}', '2027-01-02 14:57:46.140819+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-1ea1-7051-ae07-980e203a95be', 'default', 'admin', 'version.saved', 'agent:hasty', '{"version":1}', '2027-01-02 14:57:46.145799+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-20aa-73bf-b01c-31d16b72fc2d', 'default', 'admin', 'version.activated', 'agent:hasty', '{"version":1}', '2027-01-02 14:57:46.666777+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-235e-743b-8708-f21d37263f10', NULL, 'admin', 'packages.allowed', 'packages:PYTHON', '{"specs":["greeting"]}', '2027-01-02 14:57:47.357273+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-25a6-71f7-8f1e-65f83003cf95', NULL, 'admin', 'packages.allowed', 'packages:NODE', '{"specs":["greeting"]}', '2027-01-02 14:57:47.941528+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-25ab-730c-965d-dd1bfb7cf734', 'default', 'admin', 'version.saved', 'agent:packaged-py', '{"version":2}', '2027-01-02 14:57:47.947832+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-25b8-72c8-af58-f9b8d2f9dc7f', 'default', 'admin', 'version.activated', 'agent:packaged-py', '{"version":2}', '2027-01-02 14:57:47.960995+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-25c0-72ea-9cd4-cd0ed57525e1', 'default', 'admin', 'version.saved', 'agent:packaged-py', '{"version":3}', '2027-01-02 14:57:47.968858+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-25c7-743e-8d93-26203563c761', 'default', 'admin', 'version.failed', 'agent:packaged-py', '{"version":3,"stage":"BUILD"}', '2027-01-02 14:57:47.974733+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-25d3-740f-b231-a3cfca3f7cc4', 'default', 'admin', 'agent.created', 'agent:echo', '{"runtime":"PYTHON"}', '2027-01-02 14:57:47.985447+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-25d6-71fd-a5aa-0c343ae2e360', 'default', 'admin', 'version.saved', 'agent:echo', '{"version":1}', '2027-01-02 14:57:47.99028+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-25e3-7450-abfc-11b88a4273e4', 'default', 'admin', 'version.activated', 'agent:echo', '{"version":1}', '2027-01-02 14:57:48.003846+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-25ee-748e-89ab-59020e6ef25c', 'default', 'admin', 'webhook.created', 'webhook:orders', '{"agent":"echo","workflow":null,"signature":"GITHUB","mapping":{"order":"${body.id}"},"when":null,"deliveryId":null}', '2027-01-02 14:57:48.0131+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-262d-723e-8ef0-44ef3d54e5d6', 'default', 'admin', 'notifier.created', 'notifier:on-call', '{"origin":"http://127.47.47.1:24747","events":["RUN_FAILED"]}', '2027-01-02 14:57:48.061167+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-2632-7047-86bb-952af7b9c4d5', 'default', 'admin', 'agent.created', 'agent:crashing', '{"runtime":"PYTHON"}', '2027-01-02 14:57:48.081136+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-2635-772b-a35b-52a91eb84222', 'default', 'admin', 'version.saved', 'agent:crashing', '{"version":1}', '2027-01-02 14:57:48.085631+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-2643-7628-b914-dabefb0d098f', 'default', 'admin', 'version.activated', 'agent:crashing', '{"version":1}', '2027-01-02 14:57:48.099444+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-27a0-778f-b959-e01c234cb98f', 'default', 'admin', 'concurrencyLimit.set', 'agent:echo', '{"maxRuns":1}', '2027-01-02 14:57:48.447386+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-27cd-741b-8c55-a91df9cad988', 'default', 'admin', 'approval.approved', 'run:01a2d6e8-1cfc-739a-af76-47e6173432fd', '{"approvalId":"01a2d6e8-1d16-70af-94b1-596a5d30face","uses":"tool.shop.refund"}', '2027-01-02 14:57:48.491082+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-27d5-753e-bfc3-7c9127a88d31', 'default', 'admin', 'agent.created', 'agent:late', '{"runtime":"PYTHON"}', '2027-01-02 14:57:48.499199+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-27da-744a-88a9-fef8fbafdb96', 'default', 'admin', 'version.saved', 'agent:late', '{"version":1}', '2027-01-02 14:57:48.506378+00');
INSERT INTO pawl.changes VALUES ('01a2d6e8-27eb-759b-a958-73d57f81211e', 'default', 'admin', 'schedule.created', 'schedule:nightly', '{"agent":"echo","workflow":null,"cron":"0 3 * * *","timeZone":"UTC","params":{"who":"schedule"}}', '2027-01-02 14:57:48.522296+00');


INSERT INTO pawl.concurrency_limits VALUES ('runs', 'default', '01a2d6e8-25d2-776d-b98b-8cdfbcd4708f', 1);


INSERT INTO pawl.current_snapshots VALUES ('default', 'c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1');


INSERT INTO pawl.environments VALUES ('default', '2027-01-02 14:57:35.675213+00');
INSERT INTO pawl.environments VALUES ('staging', '2027-01-02 14:57:36.559186+00');


INSERT INTO pawl.file_contents VALUES ('840c3c45a67b321f2fcdfa2a4ba5eb5cc09f0b10a95e59c731ff200a571727f3', '\x6772656574696e670a');
INSERT INTO pawl.file_contents VALUES ('e09f296e7318dee61f59b4270edbddc4989b0d55686ad90c98eb0724a60fe123', '\x696d706f7274206772656574696e672c207061776c0a77686f203d207061776c2e706172616d735b2277686f225d0a7061776c2e63616c6c2822746f6f6c2e73686f702e6e6f7465222c207b2277686f223a2077686f7d290a7061776c2e6f7574707574285b6772656574696e672e56455253494f4e2c207061776c2e63616c6c2822746f6f6c2e73686f702e726566756e64222c207b2277686f223a2077686f2c2022616d6f756e74223a20357d295b22646964225d5d290a');
INSERT INTO pawl.file_contents VALUES ('1629f115d7aeb8bb9c3702b80e3a862c7f734954cbe506a6498680ae4ae9a6e0', '\x696d706f7274206772656574696e672c207061776c0a646566206d61696e28293a0a2020202077686f203d207061776c2e706172616d735b2277686f225d0a202020207072696e7428224265666f72652074686520617070726f76616c22290a202020207061776c2e63616c6c2822746f6f6c2e73686f702e6e6f7465222c207b2277686f223a2077686f7d290a20202020646964203d207061776c2e63616c6c2822746f6f6c2e73686f702e726566756e64222c207b2277686f223a2077686f2c2022616d6f756e74223a20357d295b22646964225d0a202020207072696e74282241667465722074686520617070726f76616c22290a202020207061776c2e6f7574707574285b6772656574696e672e56455253494f4e2c206469645d290a');
INSERT INTO pawl.file_contents VALUES ('ae725760e1374ae2df487a5bcf356d502e79a4d16e9dd796e9f5159abe3fa7ed', '\x696d706f72742068656c7065720a504152414d53203d205b7b226e616d65223a202277686f222c202274797065223a2022737472696e67222c20227265717569726564223a20547275657d5d0a68656c7065722e6d61696e28290a');
INSERT INTO pawl.file_contents VALUES ('4dfa48ac2e354c8d3abfedf4a29e32c9590141c98d8dd42115e91b810b10bbc6', '\x696d706f7274207b2076657273696f6e207d2066726f6d20276772656574696e67273b0a696d706f7274202a206173207061776c2066726f6d20277061776c2f6167656e74273b0a636f6e7374207b2077686f207d203d207061776c2e706172616d733b0a6177616974207061776c2e63616c6c2827746f6f6c2e73686f702e6e6f7465272c207b2077686f207d293b0a7061776c2e6f7574707574285b76657273696f6e2c20286177616974207061776c2e63616c6c2827746f6f6c2e73686f702e726566756e64272c207b2077686f2c20616d6f756e743a2035207d29292e6469645d293b0a');
INSERT INTO pawl.file_contents VALUES ('6be11a2c7bb02cb137522b2b9656ba3422831eb22381427cb1b604933b59cbee', '\x7b2022646570656e64656e63696573223a207b20226772656574696e67223a20222a22207d207d0a');
INSERT INTO pawl.file_contents VALUES ('b811ad9f87142eb3899a9f79da4c8137889008257ce1c5a85f44eb35637323ea', '\x696d706f7274206a736f6e2c206f732c2074696d652c2075726c6c69622e6572726f722c2075726c6c69622e726571756573742c207061776c0a64656620617474656d707428757365732c20617267733d4e6f6e65293a0a202020207472793a0a202020202020202072657475726e207061776c2e63616c6c28757365732c2061726773290a20202020657863657074207061776c2e43616c6c4572726f72206173206572726f723a0a202020202020202072657475726e206572726f722e636f64650a6465662066657463682875726c2c20626f64793d4e6f6e652c206d6574686f643d4e6f6e652c20686561646572733d7b7d293a0a2020202064617461203d206a736f6e2e64756d707328626f6479292e656e636f64652829206966206973696e7374616e636528626f64792c2028646963742c206c697374292920656c736520626f64790a202020207472793a0a202020202020202072657475726e206a736f6e2e6c6f61642875726c6c69622e726571756573742e75726c6f70656e2875726c6c69622e726571756573742e526571756573742875726c2c20646174612c20686561646572732c206d6574686f643d6d6574686f642929290a202020206578636570742075726c6c69622e6572726f722e485454504572726f72206173206572726f723a0a202020202020202072657475726e206572726f722e686561646572735b227061776c2d6572726f72225d206f72206572726f722e636f64650a6465662061736b2870726f6d70742c202a2a6d6f7265293a0a20202020626f6479203d207b226d6f64656c223a207061776c2e6d6f64656c2c20226d65737361676573223a205b7b22726f6c65223a202275736572222c2022636f6e74656e74223a2070726f6d70747d5d2c202a2a6d6f72657d0a20202020616e73776572203d206665746368286f732e656e7669726f6e5b224f50454e41495f424153455f55524c225d202b20222f636861742f636f6d706c6574696f6e73222c20626f6479290a2020202072657475726e20616e737765725b2263686f69636573225d5b305d5b226d657373616765225d5b22636f6e74656e74225d206966206973696e7374616e636528616e737765722c20646963742920656c736520616e737765720a66726f6d206461746574696d6520696d706f7274206461746574696d650a616e7377657273203d205b61736b2866227b746f7069637d206173206f66207b6461746574696d652e6e6f7728292e69736f666f726d617428297d222920666f7220746f70696320696e205b2277656174686572225d5d0a7061776c2e63616c6c2822746f6f6c2e73686f702e726566756e64222c207b2277686f223a207061776c2e706172616d735b2277686f225d2c2022616d6f756e74223a20352c2022776879223a20616e73776572737d290a7061776c2e6f757470757428616e7377657273290a');
INSERT INTO pawl.file_contents VALUES ('887e71356da6d99b50300091606be05115be99540d4c3ae8f6a1f461c80196ce', '\x696d706f7274202a206173207061776c2066726f6d20277061776c2f6167656e74273b0a636f6e737420617474656d7074203d2028757365732c206172677329203d3e207061776c2e63616c6c28757365732c2061726773292e636174636828286572726f7229203d3e206572726f722e636f6465293b0a6173796e632066756e6374696f6e2061736b28636f6e74656e742c206d6f7265203d207b7d29207b0a2020636f6e737420626f6479203d204a534f4e2e737472696e67696679287b206d6f64656c3a207061776c2e6d6f64656c2c206d657373616765733a205b7b20726f6c653a202775736572272c20636f6e74656e74207d5d2c202e2e2e6d6f7265207d293b0a2020636f6e737420616e73776572203d206177616974202861776169742066657463682870726f636573732e656e762e4f50454e41495f424153455f55524c202b20272f636861742f636f6d706c6574696f6e73272c207b206d6574686f643a2027504f5354272c20626f6479207d29292e6a736f6e28293b0a202072657475726e20616e737765722e6572726f723f2e636f6465203f3f20616e737765722e63686f696365735b305d2e6d6573736167652e636f6e74656e743b0a7d0a636f6e737420616e73776572733a20737472696e675b5d203d205b5d3b0a666f722028636f6e737420746f706963206f66205b2277656174686572225d2920616e73776572732e707573682861776169742061736b28746f706963202b2027206173206f662027202b206e6577204461746528292e746f49534f537472696e67282929293b0a6177616974207061776c2e63616c6c2827746f6f6c2e73686f702e726566756e64272c207b2077686f3a207061776c2e706172616d732e77686f2c20616d6f756e743a20352c207768793a20616e7377657273207d293b0a7061776c2e6f757470757428616e7377657273293b0a');
INSERT INTO pawl.file_contents VALUES ('a97bd0276f497b90774794731b63f1bb451b244126df4f44cc8736a512c69f81', '\x696d706f7274206a736f6e2c206f732c2074696d652c2075726c6c69622e6572726f722c2075726c6c69622e726571756573742c207061776c0a64656620617474656d707428757365732c20617267733d4e6f6e65293a0a202020207472793a0a202020202020202072657475726e207061776c2e63616c6c28757365732c2061726773290a20202020657863657074207061776c2e43616c6c4572726f72206173206572726f723a0a202020202020202072657475726e206572726f722e636f64650a6465662066657463682875726c2c20626f64793d4e6f6e652c206d6574686f643d4e6f6e652c20686561646572733d7b7d293a0a2020202064617461203d206a736f6e2e64756d707328626f6479292e656e636f64652829206966206973696e7374616e636528626f64792c2028646963742c206c697374292920656c736520626f64790a202020207472793a0a202020202020202072657475726e206a736f6e2e6c6f61642875726c6c69622e726571756573742e75726c6f70656e2875726c6c69622e726571756573742e526571756573742875726c2c20646174612c20686561646572732c206d6574686f643d6d6574686f642929290a202020206578636570742075726c6c69622e6572726f722e485454504572726f72206173206572726f723a0a202020202020202072657475726e206572726f722e686561646572735b227061776c2d6572726f72225d206f72206572726f722e636f64650a6465662061736b2870726f6d70742c202a2a6d6f7265293a0a20202020626f6479203d207b226d6f64656c223a207061776c2e6d6f64656c2c20226d65737361676573223a205b7b22726f6c65223a202275736572222c2022636f6e74656e74223a2070726f6d70747d5d2c202a2a6d6f72657d0a20202020616e73776572203d206665746368286f732e656e7669726f6e5b224f50454e41495f424153455f55524c225d202b20222f636861742f636f6d706c6574696f6e73222c20626f6479290a2020202072657475726e20616e737765725b2263686f69636573225d5b305d5b226d657373616765225d5b22636f6e74656e74225d206966206973696e7374616e636528616e737765722c20646963742920656c736520616e737765720a66726f6d206461746574696d6520696d706f7274206461746574696d650a616e7377657273203d205b61736b2866227b746f7069637d206173206f66207b6461746574696d652e6e6f7728292e69736f666f726d617428297d222920666f7220746f70696320696e205b2277656174686572222c2274726166666963225d5d0a7061776c2e63616c6c2822746f6f6c2e73686f702e726566756e64222c207b2277686f223a207061776c2e706172616d735b2277686f225d2c2022616d6f756e74223a20352c2022776879223a20616e73776572737d290a7061776c2e6f757470757428616e7377657273290a');
INSERT INTO pawl.file_contents VALUES ('a549af5c61bc426fecd6beeb3dc8648465fca8bab53ecee5d60acabc348149e8', '\x696d706f7274202a206173207061776c2066726f6d20277061776c2f6167656e74273b0a636f6e737420617474656d7074203d2028757365732c206172677329203d3e207061776c2e63616c6c28757365732c2061726773292e636174636828286572726f7229203d3e206572726f722e636f6465293b0a6173796e632066756e6374696f6e2061736b28636f6e74656e742c206d6f7265203d207b7d29207b0a2020636f6e737420626f6479203d204a534f4e2e737472696e67696679287b206d6f64656c3a207061776c2e6d6f64656c2c206d657373616765733a205b7b20726f6c653a202775736572272c20636f6e74656e74207d5d2c202e2e2e6d6f7265207d293b0a2020636f6e737420616e73776572203d206177616974202861776169742066657463682870726f636573732e656e762e4f50454e41495f424153455f55524c202b20272f636861742f636f6d706c6574696f6e73272c207b206d6574686f643a2027504f5354272c20626f6479207d29292e6a736f6e28293b0a202072657475726e20616e737765722e6572726f723f2e636f6465203f3f20616e737765722e63686f696365735b305d2e6d6573736167652e636f6e74656e743b0a7d0a636f6e737420616e73776572733a20737472696e675b5d203d205b5d3b0a666f722028636f6e737420746f706963206f66205b2277656174686572222c2274726166666963225d2920616e73776572732e707573682861776169742061736b28746f706963202b2027206173206f662027202b206e6577204461746528292e746f49534f537472696e67282929293b0a6177616974207061776c2e63616c6c2827746f6f6c2e73686f702e726566756e64272c207b2077686f3a207061776c2e706172616d732e77686f2c20616d6f756e743a20352c207768793a20616e7377657273207d293b0a7061776c2e6f757470757428616e7377657273293b0a');
INSERT INTO pawl.file_contents VALUES ('757f8a1603ade2bcf2ee3e0f33e5bb66c96b30b2e855bb4b0b78a30e2f0bd096', '\x696d706f7274206a736f6e2c206f732c2074696d652c2075726c6c69622e6572726f722c2075726c6c69622e726571756573742c207061776c0a64656620617474656d707428757365732c20617267733d4e6f6e65293a0a202020207472793a0a202020202020202072657475726e207061776c2e63616c6c28757365732c2061726773290a20202020657863657074207061776c2e43616c6c4572726f72206173206572726f723a0a202020202020202072657475726e206572726f722e636f64650a6465662066657463682875726c2c20626f64793d4e6f6e652c206d6574686f643d4e6f6e652c20686561646572733d7b7d293a0a2020202064617461203d206a736f6e2e64756d707328626f6479292e656e636f64652829206966206973696e7374616e636528626f64792c2028646963742c206c697374292920656c736520626f64790a202020207472793a0a202020202020202072657475726e206a736f6e2e6c6f61642875726c6c69622e726571756573742e75726c6f70656e2875726c6c69622e726571756573742e526571756573742875726c2c20646174612c20686561646572732c206d6574686f643d6d6574686f642929290a202020206578636570742075726c6c69622e6572726f722e485454504572726f72206173206572726f723a0a202020202020202072657475726e206572726f722e686561646572735b227061776c2d6572726f72225d206f72206572726f722e636f64650a6465662061736b2870726f6d70742c202a2a6d6f7265293a0a20202020626f6479203d207b226d6f64656c223a207061776c2e6d6f64656c2c20226d65737361676573223a205b7b22726f6c65223a202275736572222c2022636f6e74656e74223a2070726f6d70747d5d2c202a2a6d6f72657d0a20202020616e73776572203d206665746368286f732e656e7669726f6e5b224f50454e41495f424153455f55524c225d202b20222f636861742f636f6d706c6574696f6e73222c20626f6479290a2020202072657475726e20616e737765725b2263686f69636573225d5b305d5b226d657373616765225d5b22636f6e74656e74225d206966206973696e7374616e636528616e737765722c20646963742920656c736520616e737765720a696d706f727420757569640a77686f2c2073686f70203d207061776c2e706172616d735b2277686f225d2c207061776c2e746f6f6c5f75726c282273686f7022290a646566206472617728293a0a202020207469636b6574203d2073747228757569642e75756964342829290a202020207061776c2e63616c6c2822746f6f6c2e73686f702e6e6f7465222c207b2277686f223a2077686f2c20227469636b6574223a207469636b65747d290a2020202072657475726e207469636b65740a7469636b6574203d207061776c2e73746570282264726177222c2064726177290a464f524d203d207b22636f6e74656e742d74797065223a20226170706c69636174696f6e2f782d7777772d666f726d2d75726c656e636f646564227d0a616e7377657273203d205b0a2020202066657463682866227b73686f707d2f6f72646572732f373f77686f3d7b77686f7d26657870616e643d6c696e657322292c0a2020202066657463682866227b73686f707d2f6e6f746573222c207b2277686f223a2077686f2c202274657874223a2022c3a9227d2c20686561646572733d7b22636f6e74656e742d74797065223a20226170706c69636174696f6e2f6a736f6e227d292c0a2020202066657463682866227b73686f707d2f6e6f746573222c20662277686f3d7b77686f7d26746578743d612b62267461673d31267461673d32222e656e636f646528292c20686561646572733d464f524d292c0a2020202066657463682866227b73686f707d2f6e6f7465733f77686f3d7b77686f7d222c206279746573285b302c203235352c203235342c203132385d292c20686561646572733d7b22636f6e74656e742d74797065223a20226170706c69636174696f6e2f6f637465742d73747265616d227d292c0a2020202066657463682866227b73686f707d2f726566756e6473222c20662277686f3d7b77686f7d26616d6f756e743d35267469636b65743d7b7469636b65747d222e656e636f646528292c20686561646572733d464f524d292c0a5d0a7061776c2e6f7574707574287b227469636b6574223a207469636b65742c2022646964223a205b616e737765725b22646964225d20666f7220616e7377657220696e20616e73776572735d7d290a');
INSERT INTO pawl.file_contents VALUES ('e9acb6bb9a8f3067169edd22ce4ec46ef3efc1c7ab740d74cdcea11948159193', '\x696d706f7274207061776c0a7061776c2e6f75747075742822763222290a');
INSERT INTO pawl.file_contents VALUES ('acc6cea497935ae04d5505e95f1d264c9d12161ca862e79ed0e6e9ac88d5575a', '\x6465662062726f6b656e283a');
INSERT INTO pawl.file_contents VALUES ('7843455b6337618f89d8187680c39ff74eed6c951c28533c9227088d565f00a7', '\x696d706f7274202a206173207061776c2066726f6d20277061776c2f6167656e74273b0a636f6e737420617474656d7074203d2028757365732c206172677329203d3e207061776c2e63616c6c28757365732c2061726773292e636174636828286572726f7229203d3e206572726f722e636f6465293b0a6173796e632066756e6374696f6e2061736b28636f6e74656e742c206d6f7265203d207b7d29207b0a2020636f6e737420626f6479203d204a534f4e2e737472696e67696679287b206d6f64656c3a207061776c2e6d6f64656c2c206d657373616765733a205b7b20726f6c653a202775736572272c20636f6e74656e74207d5d2c202e2e2e6d6f7265207d293b0a2020636f6e737420616e73776572203d206177616974202861776169742066657463682870726f636573732e656e762e4f50454e41495f424153455f55524c202b20272f636861742f636f6d706c6574696f6e73272c207b206d6574686f643a2027504f5354272c20626f6479207d29292e6a736f6e28293b0a202072657475726e20616e737765722e6572726f723f2e636f6465203f3f20616e737765722e63686f696365735b305d2e6d6573736167652e636f6e74656e743b0a7d0a636f6e7374207b2077686f207d203d207061776c2e706172616d733b0a636f6e7374207469636b6574203d206177616974207061776c2e73746570282764726177272c206173796e63202829203d3e207b0a2020636f6e7374207469636b6574203d2063727970746f2e72616e646f6d5555494428293b0a20206177616974207061776c2e63616c6c2827746f6f6c2e73686f702e6e6f7465272c207b2077686f2c207469636b6574207d293b0a202072657475726e207469636b65743b0a7d293b0a636f6e73742073656e64203d206173796e632028706174682c20696e6974203d207b7d29203d3e2028617761697420286177616974206665746368287061776c2e746f6f6c55726c282773686f702729202b20706174682c20696e697429292e6a736f6e2829292e6469643b0a636f6e737420706f7374203d2028706174682c20747970652c20626f647929203d3e2073656e6428706174682c207b206d6574686f643a2027504f5354272c20686561646572733a207b2027636f6e74656e742d74797065273a2074797065207d2c20626f6479207d293b0a636f6e737420646964203d205b0a202061776169742073656e6428272f6f72646572732f373f77686f3d27202b2077686f202b202726657870616e643d6c696e657327292c0a2020617761697420706f737428272f6e6f746573272c20276170706c69636174696f6e2f6a736f6e272c204a534f4e2e737472696e67696679287b2077686f2c20746578743a2027c3a927207d29292c0a2020617761697420706f737428272f6e6f746573272c20276170706c69636174696f6e2f782d7777772d666f726d2d75726c656e636f646564272c202777686f3d27202b2077686f202b202726746578743d612b62267461673d31267461673d3227292c0a2020617761697420706f737428272f6e6f7465733f77686f3d27202b2077686f2c20276170706c69636174696f6e2f6f637465742d73747265616d272c2055696e743841727261792e6f6628302c203235352c203235342c2031323829292c0a2020617761697420706f737428272f726566756e6473272c20276170706c69636174696f6e2f6a736f6e272c204a534f4e2e737472696e67696679287b2077686f2c20616d6f756e743a20352c207469636b6574207d29292c0a5d3b0a7061776c2e6f7574707574287b207469636b65742c20646964207d293b0a');
INSERT INTO pawl.file_contents VALUES ('16053282b0c0c7bcd0c1ab4a7294bd7d30092717441e2aef6065151c25189b83', '\x696d706f7274207061776c0a7061776c2e6f7574707574287061776c2e706172616d73290a');
INSERT INTO pawl.file_contents VALUES ('044056f12c69e9219df907dd27a748c4ea373766a82782f097a4edf93908f132', '\x72616973652056616c75654572726f7228226e6f2229');
INSERT INTO pawl.file_contents VALUES ('cf78f517a010a27a659a67e16069eb84ead062e3b379faca157d1a86664e50fa', '\x696d706f7274206772656574696e672c207061776c0a7061776c2e6f7574707574286772656574696e672e56455253494f4e290a');


INSERT INTO pawl.firings VALUES ('01a2d6e8-25fb-770f-bc73-56027a96fa8e', '01a2d6e8-25eb-756f-937f-3102146c2fc2', 'STARTED', '01a2d6e8-25f9-767c-bcb6-43709c6f3156', NULL, NULL, 0, 'first', '2027-01-02 14:57:48.027467+00');


INSERT INTO pawl.flags VALUES ('AGENT_VERSIONED_DISPATCH_ENABLED', true);


INSERT INTO pawl.layers VALUES ('ea4a3c4aee6aefe38399984f3f835c477e367e1b6997b151d9aff98a7e278a1c', 'cpython-311-linux-x86_64', 'aa7bd44b6518d5104c6c981d342919d69faccc873b7f41f7e615c1d9d8ae1a5a', '2027-01-02 14:57:41.303734+00');
INSERT INTO pawl.layers VALUES ('0b3959c56d4b20a208c1cfa277bb629ea9000dc010b31eee15f0ee3c4e30fa39', 'node-20-linux-x64', 'd48df8a62155994bf21d3ae9e2e4bce3af901bd3acf44e5b9a4f47b9fb79fac4', '2027-01-02 14:57:44.117465+00');


INSERT INTO pawl.migrations VALUES (1, 1798848000001, 'LegacySchema1798848000001');
INSERT INTO pawl.migrations VALUES (2, 1798848000002, 'Versions1798848000002');
INSERT INTO pawl.migrations VALUES (3, 1798848000003, 'RunVersion1798848000003');
INSERT INTO pawl.migrations VALUES (4, 1798848000004, 'Packages1798848000004');
INSERT INTO pawl.migrations VALUES (5, 1798848000010, 'Secrets1798848000010');
INSERT INTO pawl.migrations VALUES (6, 1798848000011, 'Snapshots1798848000011');
INSERT INTO pawl.migrations VALUES (7, 1798848000020, 'Journal1798848000020');
INSERT INTO pawl.migrations VALUES (8, 1798848000030, 'Workflows1798848000030');
INSERT INTO pawl.migrations VALUES (9, 1798848000031, 'Triggers1798848000031');
INSERT INTO pawl.migrations VALUES (10, 1798848000032, 'Notifications1798848000032');
INSERT INTO pawl.migrations VALUES (11, 1798848000040, 'ReleaseControl1798848000040');
INSERT INTO pawl.migrations VALUES (12, 1798848000041, 'RunStats1798848000041');
INSERT INTO pawl.migrations VALUES (13, 1798848000050, 'Sessions1798848000050');
INSERT INTO pawl.migrations VALUES (14, 1798848000060, 'Turns1798848000060');


INSERT INTO pawl.notifications VALUES ('01a2d6e8-2675-774c-b093-c5d802286df3', '01a2d6e8-261c-7208-bf3a-a41be8af781f', 'RUN_FAILED', '01a2d6e8-264d-71b3-bd97-7832e63edf94', '{"type":"run.failed","timestamp":"2027-01-02T14:57:48.148Z","text":"A run of crashing failed: AGENT_ERROR.","data":{"environment":"default","runId":"01a2d6e8-264d-71b3-bd97-7832e63edf94","agent":"crashing","workflow":null,"error":{"code":"AGENT_ERROR","message":"ValueError: no (agent.py, line 1)"}}}', 'PENDING', 1, 'http://127.47.47.1:24747 answered 503.', '2027-01-02 14:57:48.148865+00');


INSERT INTO pawl.notifiers VALUES ('01a2d6e8-261c-7208-bf3a-a41be8af781f', 'default', 'on-call', 'http://127.47.47.1:24747', '{RUN_FAILED}', '{}', 'admin', '2027-01-02 14:57:48.061167+00');


INSERT INTO pawl.packages VALUES ('01a2d6e8-018f-76a8-b645-301245dcdd30', 'PYTHON', 'greeting', '1.0.0', 'greeting-1.0.0-py3-none-any.whl', '3af54b9d472750b110f73da6c34f8ffe712678ff855aab3bb4308735d44c0d62', '{}', 150, '2027-01-02 14:57:38.70279+00', NULL);
INSERT INTO pawl.packages VALUES ('01a2d6e8-0467-74f8-b7a9-f571e389b1b6', 'NODE', 'greeting', '1.0.0', 'greeting-1.0.0.tgz', 'a483e08f9d54edef48c4bad6cf95bd8562ffe4e10ebf1f940c8d72c4517080a1', '{"optionalDependencies":{}}', 85, '2027-01-02 14:57:39.431094+00', NULL);
INSERT INTO pawl.packages VALUES ('01a2d6e8-235d-74f8-a880-35226b611e42', 'PYTHON', 'greeting', '2.0.0', 'greeting-2.0.0-py3-none-any.whl', '759ce7de358c86ee0a4317a074ad647bb7edde1fb8302378a1a48c550bd76f0f', '{}', 150, '2027-01-02 14:57:47.357273+00', NULL);
INSERT INTO pawl.packages VALUES ('01a2d6e8-25a5-71f1-868e-beb0ed891200', 'NODE', 'greeting', '2.0.0', 'greeting-2.0.0.tgz', '2b6dc070f465bf9c8ac75b616af1d873b21a9ef74382fef7cdf1e52c0b3c4e12', '{"optionalDependencies":{}}', 85, '2027-01-02 14:57:47.941528+00', NULL);


INSERT INTO pawl.run_bindings VALUES ('01a2d6e8-0cb8-707b-8f4a-ee98cdf1671a', '01a2d6e8-0788-76bd-b90b-566ed4226324', NULL, 'import greeting, pawl
pawl.output(greeting.VERSION)
', 'null');
INSERT INTO pawl.run_bindings VALUES ('01a2d6e8-1bce-7018-bfdf-b9e150594322', '01a2d6e8-139a-77c1-adf4-75e0be50754f', '01a2d6e8-13a8-703a-b2d5-16ac7383e37d', NULL, 'null');


INSERT INTO pawl.run_endings VALUES ('01a2d6e8-25f9-767c-bcb6-43709c6f3156', 'default', '01a2d6e8-25d2-776d-b98b-8cdfbcd4708f', '01a2d6e8-25d6-71fd-a5aa-081d48121cd5', 'SUCCEEDED', '2027-01-02 14:57:48.049999+00', 21.794, 0);
INSERT INTO pawl.run_endings VALUES ('01a2d6e8-264d-71b3-bd97-7832e63edf94', 'default', '01a2d6e8-2631-7696-98ff-e19f93b5f2f1', '01a2d6e8-2635-772b-a35b-4c8d66c9e32a', 'FAILED', '2027-01-02 14:57:48.142656+00', 31.509, 0);


INSERT INTO pawl.run_journal VALUES ('01a2d6e8-0a2c-718e-946c-906670d33337', 1, 1, 'CALL', '{"uses":"tool.shop.note","key":"a574da40a8e7ee1db94de980d3f7570c","call":1,"binding":true,"idempotent":false}', '\x7b2277686f223a2273696e676c652d66696c65227d', '2027-01-02 14:57:41.413+00', 'd37e004b8416:33a96a0910cc809a4c3bcb54854831ae7ffe4df6e1743da8ad5085e093e7235e');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-0a2c-718e-946c-906670d33337', 2, 1, 'RESULT', '{"call":1,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:41 GMT"},"durationMs":33}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a32317d', '2027-01-02 14:57:41.456+00', 'd37e004b8416:482ed63036ee3e20214116c2fcb66d4f8e29c31da65ca2ade9e9aa0eb8395ea7');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-0a2c-718e-946c-906670d33337', 3, 1, 'APPROVAL', '{"uses":"tool.shop.refund","key":"35d0c8d88cacc1a8c13eae77dfa368be","call":2,"binding":true,"idempotent":false,"approvalId":"01a2d6e8-0c61-709a-8dda-aa16ea2454a4"}', '\x7b2277686f223a2273696e676c652d66696c65222c22616d6f756e74223a357d', '2027-01-02 14:57:41.473+00', 'd37e004b8416:d1cd336373f1c3f7798a6c37b4e69a474d0cf60807e0d16ab21b8101d0dcbdf0');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-0cb8-707b-8f4a-ee98cdf1671a', 1, 1, 'CALL', '{"step":"note","uses":"tool.shop.note","key":"7d18a28296c9589dd17cd33fdaa1dae6","call":1,"binding":true,"idempotent":false}', '\x7b2277686f223a22776974682d73696e676c652d66696c65227d', '2027-01-02 14:57:41.566+00', 'd37e004b8416:18b72cfb324bb9dcc2e716e17ee318fd9c1bad655cb920ae337653527f6c0ee7');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-0cb8-707b-8f4a-ee98cdf1671a', 2, 1, 'RESULT', '{"call":1,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:41 GMT"},"durationMs":2}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a32367d', '2027-01-02 14:57:41.569+00', 'd37e004b8416:46acfd671a4bf4360ecd902b6f0a588c06af3f191f7f4a289f9de02ec6de4ece');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-0cb8-707b-8f4a-ee98cdf1671a', 3, 1, 'APPROVAL', '{"step":"refund","uses":"tool.shop.refund","key":"16c75dbfbd7a011b62e7b7cb4f8a9807","call":2,"binding":true,"idempotent":false,"approvalId":"01a2d6e8-0cc4-75af-9b96-aa2fea120b11"}', '\x7b22616d6f756e74223a352c2277686f223a22776974682d73696e676c652d66696c65227d', '2027-01-02 14:57:41.572+00', 'd37e004b8416:f1cf50f53eb217ed6c21d26e2e935058708691494a53a93ccfa8017fbed1cb4c');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-0dfc-70bb-88bc-ff2ffb38cc81', 1, 1, 'CALL', '{"uses":"tool.shop.note","key":"bf0b58476da7d6db30800066cc0f0a02","call":1,"binding":true,"idempotent":false}', '\x7b2277686f223a2261646f70746564227d', '2027-01-02 14:57:41.915+00', 'd37e004b8416:a7cf561fec865d7411e87d80177fde7947dccb78a171037d86b3f6e4cd7b6ba5');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-0dfc-70bb-88bc-ff2ffb38cc81', 2, 1, 'RESULT', '{"call":1,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:41 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a31377d', '2027-01-02 14:57:41.918+00', 'd37e004b8416:e063d4e16c706b1904fca35beec056099a9892b4df769df8f66fa072bd0b9ff9');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-0dfc-70bb-88bc-ff2ffb38cc81', 3, 1, 'APPROVAL', '{"uses":"tool.shop.refund","key":"3f80051d596f106d3224a5a68c11daa7","call":2,"binding":true,"idempotent":false,"approvalId":"01a2d6e8-0e21-7558-933b-76b8afe294a0"}', '\x7b2277686f223a2261646f70746564222c22616d6f756e74223a357d', '2027-01-02 14:57:41.921+00', 'd37e004b8416:80ee2785c070b130f2019f53fc59ab1b0036536ed2ca4a2dc21e071b240d2561');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-132b-7469-b162-9662521d546e', 1, 1, 'CALL', '{"uses":"tool.shop.note","key":"fead6958bcc520d6f7e72ef16db69616","call":1,"binding":true,"idempotent":false}', '\x7b2277686f223a227061636b616765642d7079227d', '2027-01-02 14:57:43.242+00', 'd37e004b8416:bfa26f34f70bb3cdf913772dec1bc40ddeb8592d389d62bc233df25cb1ca06e5');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-132b-7469-b162-9662521d546e', 2, 1, 'RESULT', '{"call":1,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:43 GMT"},"durationMs":2}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a32317d', '2027-01-02 14:57:43.247+00', 'd37e004b8416:41b80ad6292c990633d86c42b0b9aac3b5211cdbd5e7dbb09b3d21a595df530f');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-132b-7469-b162-9662521d546e', 3, 1, 'APPROVAL', '{"uses":"tool.shop.refund","key":"640b0e4abfc288b17f05a5bf67d4dbe2","call":2,"binding":true,"idempotent":false,"approvalId":"01a2d6e8-1353-75ae-a49c-f3d2dbba8bd5"}', '\x7b2277686f223a227061636b616765642d7079222c22616d6f756e74223a357d', '2027-01-02 14:57:43.251+00', 'd37e004b8416:ac605c119c2b1b50df78f913c7d0759103c4f401c815c35173dce860484e6e89');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-16cf-722a-9773-c4668f01223f', 1, 1, 'CALL', '{"uses":"tool.shop.note","key":"32bf737c8a04f70b68ac0743144865d8","call":1,"binding":true,"idempotent":false}', '\x7b2277686f223a227061636b616765642d7473227d', '2027-01-02 14:57:44.213+00', 'd37e004b8416:ec971a322a80388925683023e8a005e6c56d833b955098dd83c51a7e006284d7');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-16cf-722a-9773-c4668f01223f', 2, 1, 'RESULT', '{"call":1,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:44 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a32317d', '2027-01-02 14:57:44.216+00', 'd37e004b8416:8928f014bb9bff67df6a0ae85c19dd99f4140de585aa96dfc6cda8db9a09a1e3');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-16cf-722a-9773-c4668f01223f', 3, 1, 'APPROVAL', '{"uses":"tool.shop.refund","key":"24767b753b79896a2d2bff402975b405","call":2,"binding":true,"idempotent":false,"approvalId":"01a2d6e8-171b-70f8-9612-31dc5ca6944e"}', '\x7b2277686f223a227061636b616765642d7473222c22616d6f756e74223a357d', '2027-01-02 14:57:44.219+00', 'd37e004b8416:5e5e66e4aa7b1cbb2d051fab2e057b096716dd1d7a2b48ff325e970973a5a8e8');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-178f-74ca-9769-643da6c12dda', 1, 1, 'CALL', '{"uses":"model.small","key":"7dd90adc6c4d73a5a92016847fc3a2f2","prompt":{"lane":"chat/completions whole model.small","timelessKey":"4cc2b4ef69263ec2fb820b3307114212","overlapped":false},"call":1,"idempotent":true}', '\x7b226d6f64656c223a22736d616c6c222c226d65737361676573223a5b7b22726f6c65223a2275736572222c22636f6e74656e74223a2277656174686572206173206f6620323032372d30312d30325431343a35373a34342e343036353633227d5d7d', '2027-01-02 14:57:44.412+00', 'd37e004b8416:a3504322188ed70626d82891bc76b1edaca74594e7bdafd130f817a002c0893e');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-178f-74ca-9769-643da6c12dda', 2, 1, 'RESULT', '{"call":1,"uses":"model.small","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:44 GMT"},"usage":{"input_tokens":1000,"output_tokens":0},"costUsd":0.01,"overlapped":false,"durationMs":3}', '\x7b226f626a656374223a22636861742e636f6d706c6574696f6e222c226d6f64656c223a22736d616c6c222c2263686f69636573223a5b7b22696e646578223a302c226d657373616765223a7b22726f6c65223a22617373697374616e74222c22636f6e74656e74223a2241626f75742077656174686572227d2c2266696e6973685f726561736f6e223a2273746f70227d5d2c227573616765223a7b2270726f6d70745f746f6b656e73223a313030302c22636f6d706c6574696f6e5f746f6b656e73223a302c22746f74616c5f746f6b656e73223a313030307d7d', '2027-01-02 14:57:44.416+00', 'd37e004b8416:87c16f14a8a667038188c9d8804f0c7062de6d1fabee753ef49f4c52de1f1c54');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-178f-74ca-9769-643da6c12dda', 3, 1, 'APPROVAL', '{"uses":"tool.shop.refund","key":"2b7b1389346693782da4c974b528fea3","call":2,"binding":true,"idempotent":false,"approvalId":"01a2d6e8-17e4-73eb-8a5b-106e24dd0b7c"}', '\x7b2277686f223a22636c6f636b2d7079222c22616d6f756e74223a352c22776879223a5b2241626f75742077656174686572225d7d', '2027-01-02 14:57:44.42+00', 'd37e004b8416:691b77222a0910ca817f052c1cbb032a73d04907de3ee0f4880093ea6920a14a');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-183c-752c-9bb2-937dd6e3d1f9', 1, 1, 'CALL', '{"uses":"model.small","key":"7f1a196b7790824a451842eeea2c8be4","prompt":{"lane":"chat/completions whole model.small","timelessKey":"3dde0e01edb95335bd8874d8eea4a360","overlapped":false},"call":1,"idempotent":true}', '\x7b226d6f64656c223a22736d616c6c222c226d65737361676573223a5b7b22726f6c65223a2275736572222c22636f6e74656e74223a2277656174686572206173206f6620323032372d30312d30325431343a35373a34342e3534365a227d5d7d', '2027-01-02 14:57:44.585+00', 'd37e004b8416:3d416b32f13ced3e99032d0c3d97a27b2e7abba0f36e3ce5d5c20010d0e6440d');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-183c-752c-9bb2-937dd6e3d1f9', 2, 1, 'RESULT', '{"call":1,"uses":"model.small","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:44 GMT"},"usage":{"input_tokens":1000,"output_tokens":0},"costUsd":0.01,"overlapped":false,"durationMs":2}', '\x7b226f626a656374223a22636861742e636f6d706c6574696f6e222c226d6f64656c223a22736d616c6c222c2263686f69636573223a5b7b22696e646578223a302c226d657373616765223a7b22726f6c65223a22617373697374616e74222c22636f6e74656e74223a2241626f75742077656174686572227d2c2266696e6973685f726561736f6e223a2273746f70227d5d2c227573616765223a7b2270726f6d70745f746f6b656e73223a313030302c22636f6d706c6574696f6e5f746f6b656e73223a302c22746f74616c5f746f6b656e73223a313030307d7d', '2027-01-02 14:57:44.588+00', 'd37e004b8416:5a0691eb183a9a13c9ca74fc382ff7527275d51220b0760fd8fae7f8e4b3dab1');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-183c-752c-9bb2-937dd6e3d1f9', 3, 1, 'APPROVAL', '{"uses":"tool.shop.refund","key":"50e1ea2e61f6407528dfac8c2bd6941e","call":2,"binding":true,"idempotent":false,"approvalId":"01a2d6e8-1895-75cc-a2f0-ec9f99ff367f"}', '\x7b2277686f223a22636c6f636b2d7473222c22616d6f756e74223a352c22776879223a5b2241626f75742077656174686572225d7d', '2027-01-02 14:57:44.597+00', 'd37e004b8416:cd8373151cb085086ebb71189fa63ae5e1f05aa217f60392f3702b7f77759d39');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1dde-772d-8bb1-2c105dd0b178', 1, 1, 'CALL', '{"uses":"tool.shop.note","key":"0379f7778551b82aadea0c320dd1c106","call":1,"binding":true,"idempotent":false}', '\x7b2277686f223a22656c736577686572652d7473227d', '2027-01-02 14:57:46+00', 'd37e004b8416:ff13ae8533d685ea5ca4f7f42e3fa06bdd03538853f48a08840e2da3264f2a27');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-18f9-76f8-a540-700ba0d38921', 1, 1, 'CALL', '{"uses":"model.small","key":"572e224593d2cc21c3906a9e41558ac2","prompt":{"lane":"chat/completions whole model.small","timelessKey":"4cc2b4ef69263ec2fb820b3307114212","overlapped":false},"call":1,"idempotent":true}', '\x7b226d6f64656c223a22736d616c6c222c226d65737361676573223a5b7b22726f6c65223a2275736572222c22636f6e74656e74223a2277656174686572206173206f6620323032372d30312d30325431343a35373a34342e373431333832227d5d7d', '2027-01-02 14:57:44.744+00', 'd37e004b8416:666b41f28bd005183d83fb78a8df8d85c35bedcec6bfd25c8ec7f4aa1c3a289f');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-18f9-76f8-a540-700ba0d38921', 2, 1, 'RESULT', '{"call":1,"uses":"model.small","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:44 GMT"},"usage":{"input_tokens":1000,"output_tokens":0},"costUsd":0.01,"overlapped":false,"durationMs":1}', '\x7b226f626a656374223a22636861742e636f6d706c6574696f6e222c226d6f64656c223a22736d616c6c222c2263686f69636573223a5b7b22696e646578223a302c226d657373616765223a7b22726f6c65223a22617373697374616e74222c22636f6e74656e74223a2241626f75742077656174686572227d2c2266696e6973685f726561736f6e223a2273746f70227d5d2c227573616765223a7b2270726f6d70745f746f6b656e73223a313030302c22636f6d706c6574696f6e5f746f6b656e73223a302c22746f74616c5f746f6b656e73223a313030307d7d', '2027-01-02 14:57:44.747+00', 'd37e004b8416:ed80efd273ea6f99f738674c290a20c59d5b6181f49d35a97b31b70df33d3374');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1a63-717a-afd2-42625779f8b7', 2, 1, 'RESULT', '{"call":1,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a36397d', '2027-01-02 14:57:45.117+00', 'd37e004b8416:8ed7971e3207366af20484c22d42d796ddd2cf23980e38bc304ee1a958dfea3b');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1a63-717a-afd2-42625779f8b7', 3, 1, 'STEP', '{"step":"draw"}', '\x2262373962643833392d393464352d343731642d393136632d66623030333433646162316222', '2027-01-02 14:57:45.119+00', 'd37e004b8416:aaaf54a980ea17129ea689aac42ad67c95248c61c7b313a221f682c918019455');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1a63-717a-afd2-42625779f8b7', 6, 1, 'CALL', '{"uses":"tool.shop.note","key":"8b02acf9bd83a4a2fe842d8e867d958a","call":3,"binding":true,"idempotent":false}', '\x7b2277686f223a2272657175657374732d7079222c2274657874223a22c3a9227d', '2027-01-02 14:57:45.129+00', 'd37e004b8416:ea92fbe382956f7b4e7faeba04001125377a5352946e5fc2f9ff310ae3139987');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1a63-717a-afd2-42625779f8b7', 7, 1, 'RESULT', '{"call":3,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a33337d', '2027-01-02 14:57:45.132+00', 'd37e004b8416:8abfc7c8668d214ce4c3ce5cd9a9dadeea0cb816974b156f35b51481d2ce6e36');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1a63-717a-afd2-42625779f8b7', 10, 1, 'CALL', '{"uses":"tool.shop.note","key":"b46958c6323caaabeeebee1e905088fd","call":5,"binding":true,"idempotent":false}', '\x7b2277686f223a2272657175657374732d7079222c22626f6479426173653634223a2241502f2b67413d3d227d', '2027-01-02 14:57:45.138+00', 'd37e004b8416:9f5e368c3956db56e3ff39d5ce9eb4a6a991fcd06e7787ecd9348d4204e33a68');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1a63-717a-afd2-42625779f8b7', 11, 1, 'RESULT', '{"call":5,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f7465733f77686f3d72657175657374732d7079222c226279746573223a347d', '2027-01-02 14:57:45.14+00', 'd37e004b8416:b9a918e1aa9f152eadad2a5ed08923fc76a8e288d64c579535013bd70a15c9a9');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1a63-717a-afd2-42625779f8b7', 12, 1, 'APPROVAL', '{"uses":"tool.shop.refund","key":"7104032d363d4a77f7a029045d78f751","call":6,"binding":true,"idempotent":false,"approvalId":"01a2d6e8-1ab8-750d-bd96-ab1cf9430973"}', '\x7b2277686f223a2272657175657374732d7079222c22616d6f756e74223a352c227469636b6574223a2262373962643833392d393464352d343731642d393136632d666230303334336461623162227d', '2027-01-02 14:57:45.144+00', 'd37e004b8416:fa5ca79a80817ddb543f9dc734511057edc35cf55a37badb261704bba16dca3b');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1cab-763a-8c3c-d325eb6ca4a7', 5, 2, 'CALL', '{"uses":"tool.shop.refund","key":"7172c8f417dfacae2ac6c3562c83e5d5","call":2,"binding":true,"idempotent":false}', '\x7b2277686f223a2266696e6973686564222c22616d6f756e74223a357d', '2027-01-02 14:57:46.114+00', 'd37e004b8416:69d3594b5e7aa13f867ef7837633995180b6bdf9cf1e2a48f09ea80971c60658');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1cab-763a-8c3c-d325eb6ca4a7', 6, 2, 'RESULT', '{"call":2,"uses":"tool.shop.refund","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:46 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f726566756e6473222c226279746573223a32397d', '2027-01-02 14:57:46.117+00', 'd37e004b8416:cc1bd0eabb41eee005ee7fe91ef9405a4df3d199686197bcb7e4124198d810cd');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-20b0-756a-b8ec-3a078b5f2f79', 1, 1, 'CALL', '{"uses":"tool.shop.note","key":"c6c2d5691d815897c959d678c38e6cd9","call":1,"binding":true,"idempotent":false}', '\x7b2277686f223a226578706972696e67227d', '2027-01-02 14:57:46.691+00', 'd37e004b8416:77a659198e63903260e2bf393e7389647eb2e3b28e3107433f718282c4323c04');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-20b0-756a-b8ec-3a078b5f2f79', 2, 1, 'RESULT', '{"call":1,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:46 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a31387d', '2027-01-02 14:57:46.692+00', 'd37e004b8416:d59e4900fda572f73d5bebe704e97db949d8cca702f667010a4dfd0b4f228b31');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-20b0-756a-b8ec-3a078b5f2f79', 3, 1, 'APPROVAL', '{"uses":"tool.shop.refund","key":"4534541bdb9cbb27755b27218df9505b","call":2,"binding":true,"idempotent":false,"approvalId":"01a2d6e8-20c7-74b9-9e6c-148d57ff3fce"}', '\x7b2277686f223a226578706972696e67222c22616d6f756e74223a357d', '2027-01-02 14:57:46.695+00', 'd37e004b8416:fae796e6094c9fc2f744c762f0daa4fca165e98f8cb72cb0f99e9dc54ba48736');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-18f9-76f8-a540-700ba0d38921', 3, 1, 'CALL', '{"uses":"model.small","key":"1f138fe5583733cdef2913acc395ed0b","prompt":{"lane":"chat/completions whole model.small","timelessKey":"44e1e1383b3ef5f82a05511a91d84c07","overlapped":false},"call":2,"idempotent":true}', '\x7b226d6f64656c223a22736d616c6c222c226d65737361676573223a5b7b22726f6c65223a2275736572222c22636f6e74656e74223a2274726166666963206173206f6620323032372d30312d30325431343a35373a34342e373437393433227d5d7d', '2027-01-02 14:57:44.748+00', 'd37e004b8416:4a07936577d49780d30cd046acae59678ed8bfa1d5ef903574a229a6c45b0fdc');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-18f9-76f8-a540-700ba0d38921', 4, 1, 'RESULT', '{"call":2,"uses":"model.small","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:44 GMT"},"usage":{"input_tokens":1000,"output_tokens":0},"costUsd":0.01,"overlapped":false,"durationMs":1}', '\x7b226f626a656374223a22636861742e636f6d706c6574696f6e222c226d6f64656c223a22736d616c6c222c2263686f69636573223a5b7b22696e646578223a302c226d657373616765223a7b22726f6c65223a22617373697374616e74222c22636f6e74656e74223a2241626f75742074726166666963227d2c2266696e6973685f726561736f6e223a2273746f70227d5d2c227573616765223a7b2270726f6d70745f746f6b656e73223a313030302c22636f6d706c6574696f6e5f746f6b656e73223a302c22746f74616c5f746f6b656e73223a313030307d7d', '2027-01-02 14:57:44.75+00', 'd37e004b8416:804581954148532b15851907e7f4810c9734af0d523eb42760ea8299bda45032');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-18f9-76f8-a540-700ba0d38921', 5, 1, 'APPROVAL', '{"uses":"tool.shop.refund","key":"e7fe1313e75d39128a45e1805bf5cdde","call":3,"binding":true,"idempotent":false,"approvalId":"01a2d6e8-1931-74ba-9e7f-71c1cda57832"}', '\x7b2277686f223a2274776f2d636c6f636b732d7079222c22616d6f756e74223a352c22776879223a5b2241626f75742077656174686572222c2241626f75742074726166666963225d7d', '2027-01-02 14:57:44.753+00', 'd37e004b8416:38d89fde2c1429f11439392c34e0adff000119c78957b5933b86a34a22ad61cd');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1988-753c-827e-1acc747126d6', 1, 1, 'CALL', '{"uses":"model.small","key":"75276e018922485543bc91ab758a13ac","prompt":{"lane":"chat/completions whole model.small","timelessKey":"3dde0e01edb95335bd8874d8eea4a360","overlapped":false},"call":1,"idempotent":true}', '\x7b226d6f64656c223a22736d616c6c222c226d65737361676573223a5b7b22726f6c65223a2275736572222c22636f6e74656e74223a2277656174686572206173206f6620323032372d30312d30325431343a35373a34342e3837365a227d5d7d', '2027-01-02 14:57:44.922+00', 'd37e004b8416:e5c3607cad0e03aa46bf758153690d1584295c1f2f4988ba6a0eb7e41bf4d018');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1988-753c-827e-1acc747126d6', 2, 1, 'RESULT', '{"call":1,"uses":"model.small","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:44 GMT"},"usage":{"input_tokens":1000,"output_tokens":0},"costUsd":0.01,"overlapped":false,"durationMs":1}', '\x7b226f626a656374223a22636861742e636f6d706c6574696f6e222c226d6f64656c223a22736d616c6c222c2263686f69636573223a5b7b22696e646578223a302c226d657373616765223a7b22726f6c65223a22617373697374616e74222c22636f6e74656e74223a2241626f75742077656174686572227d2c2266696e6973685f726561736f6e223a2273746f70227d5d2c227573616765223a7b2270726f6d70745f746f6b656e73223a313030302c22636f6d706c6574696f6e5f746f6b656e73223a302c22746f74616c5f746f6b656e73223a313030307d7d', '2027-01-02 14:57:44.925+00', 'd37e004b8416:22ef912ad63cd6550d867d8818397ecaafc9b104b093348c885f92abdd35c3a6');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1b15-719c-94f5-0718de64fd39', 4, 1, 'CALL', '{"uses":"tool.shop.order","key":"261b99e909084e8d36d6626486015f3b","call":2,"idempotent":true}', '\x7b226964223a2237222c2277686f223a2272657175657374732d7473222c22657870616e64223a226c696e6573227d', '2027-01-02 14:57:45.309+00', 'd37e004b8416:636ec8f407a9d31174c756ab5e086734c4e193af110c1d93d33f18882f970654');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1b15-719c-94f5-0718de64fd39', 5, 1, 'RESULT', '{"call":2,"uses":"tool.shop.order","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"durationMs":2}', '\x7b22646964223a22474554202f6f72646572732f373f77686f3d72657175657374732d747326657870616e643d6c696e6573222c226279746573223a307d', '2027-01-02 14:57:45.312+00', 'd37e004b8416:4db7da46602590cb18a5305e9e96eb6160574e4c45ca63a635373b0fae388c48');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1b15-719c-94f5-0718de64fd39', 8, 1, 'CALL', '{"uses":"tool.shop.note","key":"a3e8b2e6bb58138d0722bcd77a47a170","call":4,"binding":true,"idempotent":false}', '\x7b2277686f223a2272657175657374732d7473222c2274657874223a22612062222c22746167223a5b2231222c2232225d7d', '2027-01-02 14:57:45.333+00', 'd37e004b8416:1420f16d8e676be7fcf1d50f95f73a58a93a5bcf5b36f45b0bef6235dbe563aa');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1b15-719c-94f5-0718de64fd39', 9, 1, 'RESULT', '{"call":4,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a33367d', '2027-01-02 14:57:45.335+00', 'd37e004b8416:45c34b6076fb441cdf8d470808531a7ef7f950cd8b2a6752536dbbefd9df4d8e');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1bd6-7439-a210-77eb3c6f91ed', 1, 1, 'CALL', '{"uses":"tool.shop.note","key":"b12c385120bef4fa3e68de765e419db9","call":1,"binding":true,"idempotent":false}', '\x7b2277686f223a22776974682d6368696c64227d', '2027-01-02 14:57:45.486+00', 'd37e004b8416:f8117b34028e27ef93c590c57124ce2f7f6a87f9a9b0d04e8301b9be83352c2d');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1bd6-7439-a210-77eb3c6f91ed', 2, 1, 'RESULT', '{"call":1,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a32307d', '2027-01-02 14:57:45.488+00', 'd37e004b8416:2d9b9f4f2123a63c62a1653742cf973b64b90f961fa03c8f89c86e21426e2f9f');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1bd6-7439-a210-77eb3c6f91ed', 3, 1, 'APPROVAL', '{"uses":"tool.shop.refund","key":"52f28d15b3a312ac5bdd60c53460fa05","call":2,"binding":true,"idempotent":false,"approvalId":"01a2d6e8-1c12-73bd-a961-88ee7ae2fb09"}', '\x7b2277686f223a22776974682d6368696c64222c22616d6f756e74223a357d', '2027-01-02 14:57:45.49+00', 'd37e004b8416:6d2fe104ea1afbea78f07c37ae720516c20e5c6616c2318b7f5d155370aee6bb');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1c53-747f-bbdf-f691da2eac0c', 1, 1, 'CALL', '{"step":"note","uses":"tool.shop.note","key":"eb09445a3b814b7f4bbe7815942d9ca0","call":1,"binding":true,"idempotent":false}', '\x7b2277686f223a22776974682d6c6f6f70227d', '2027-01-02 14:57:45.562+00', 'd37e004b8416:955a2e08613ebe233cefab97433241aeaa4fd8cc637c64130bb61c96685e9bb6');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1c53-747f-bbdf-f691da2eac0c', 2, 1, 'RESULT', '{"call":1,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a31397d', '2027-01-02 14:57:45.564+00', 'd37e004b8416:3e17acb9d1c43377d0afc334925068e0e214d7785dbe1638f6b79fb6cd65e95b');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1c53-747f-bbdf-f691da2eac0c', 5, 1, 'CALL', '{"step":"last","uses":"tool.shop.note","key":"71a9329375cdff53b98ab64508f06a4f","call":3,"binding":true,"idempotent":false}', '\x7b2277686f223a226c6f6f70222c22616d6f756e74223a357d', '2027-01-02 14:57:45.579+00', 'd37e004b8416:ab1a277427c7e9d5801da1d9e89afc9a6dbcdb57850e03da295452312adcad8c');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1c53-747f-bbdf-f691da2eac0c', 6, 1, 'RESULT', '{"call":3,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a32357d', '2027-01-02 14:57:45.58+00', 'd37e004b8416:89cb6447a5d3b987e859f5d69ab5fbb7fe60be07da2df795b438b475a07b1b4e');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1cfc-739a-af76-47e6173432fd', 1, 1, 'CALL', '{"uses":"tool.shop.note","key":"3c94203814829603fd1967d8e4a6769a","call":1,"binding":true,"idempotent":false}', '\x7b2277686f223a2264656369646564227d', '2027-01-02 14:57:45.747+00', 'd37e004b8416:85efab7209e7b0850e210e9ae3c1f42b8c918161dff076c2a36001d13028e4b2');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1cfc-739a-af76-47e6173432fd', 2, 1, 'RESULT', '{"call":1,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a31377d', '2027-01-02 14:57:45.749+00', 'd37e004b8416:898ee4a30fd46a3c0159eb9049f96c02a4aa55bad7d378e3ae6523fe1355134a');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1cfc-739a-af76-47e6173432fd', 3, 1, 'APPROVAL', '{"uses":"tool.shop.refund","key":"793ac94b64211f3d7381f48eb2a9cbd9","call":2,"binding":true,"idempotent":false,"approvalId":"01a2d6e8-1d16-70af-94b1-596a5d30face"}', '\x7b2277686f223a2264656369646564222c22616d6f756e74223a357d', '2027-01-02 14:57:45.75+00', 'd37e004b8416:feac126a4d451cda28b15c364e6158044ee1bd9c3b1e9542855df352a319271a');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1d96-75d8-816d-7c633f8d5750', 1, 1, 'CALL', '{"uses":"tool.shop.note","key":"3083a8b60bcc09a5b2ffe1123d2f7eaf","call":1,"binding":true,"idempotent":false}', '\x7b2277686f223a22656c736577686572652d7079227d', '2027-01-02 14:57:45.885+00', 'd37e004b8416:289b2a299fc8649bd78ea42f758e689960d9d8b95b34fdfb1d07e57bae48af71');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1d96-75d8-816d-7c633f8d5750', 2, 1, 'RESULT', '{"call":1,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a32327d', '2027-01-02 14:57:45.886+00', 'd37e004b8416:c4db42062eefaa16c6f5cb170ee9c1dacd30a07626ba948df9783fcb1f8fc97a');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1d96-75d8-816d-7c633f8d5750', 3, 1, 'APPROVAL', '{"uses":"tool.shop.refund","key":"8ba22b8ccf6c01cbad072dd56753cca7","call":2,"binding":true,"idempotent":false,"approvalId":"01a2d6e8-1da0-71c6-96e2-2fdf38cdbf38"}', '\x7b2277686f223a22656c736577686572652d7079222c22616d6f756e74223a357d', '2027-01-02 14:57:45.888+00', 'd37e004b8416:94ed6377dcb4ec03265831825d9ffbc4e52b27faa8ab005c29ff945c2ff39ffd');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1988-753c-827e-1acc747126d6', 3, 1, 'CALL', '{"uses":"model.small","key":"31fe05c41f3c7afe55a910f01cb7635a","prompt":{"lane":"chat/completions whole model.small","timelessKey":"666ebaec900a1ffab8cc4ad538d6ca4a","overlapped":false},"call":2,"idempotent":true}', '\x7b226d6f64656c223a22736d616c6c222c226d65737361676573223a5b7b22726f6c65223a2275736572222c22636f6e74656e74223a2274726166666963206173206f6620323032372d30312d30325431343a35373a34342e3933305a227d5d7d', '2027-01-02 14:57:44.933+00', 'd37e004b8416:02742e707b891cae94d6383043899a14713161b99fe34a933983327e8e8d048a');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1988-753c-827e-1acc747126d6', 4, 1, 'RESULT', '{"call":2,"uses":"model.small","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:44 GMT"},"usage":{"input_tokens":1000,"output_tokens":0},"costUsd":0.01,"overlapped":false,"durationMs":2}', '\x7b226f626a656374223a22636861742e636f6d706c6574696f6e222c226d6f64656c223a22736d616c6c222c2263686f69636573223a5b7b22696e646578223a302c226d657373616765223a7b22726f6c65223a22617373697374616e74222c22636f6e74656e74223a2241626f75742074726166666963227d2c2266696e6973685f726561736f6e223a2273746f70227d5d2c227573616765223a7b2270726f6d70745f746f6b656e73223a313030302c22636f6d706c6574696f6e5f746f6b656e73223a302c22746f74616c5f746f6b656e73223a313030307d7d', '2027-01-02 14:57:44.936+00', 'd37e004b8416:38d740e3d2dd7abb0e6a4bd4abde989f9cba1dc3321a90c256ef5fd6721de925');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1988-753c-827e-1acc747126d6', 5, 1, 'APPROVAL', '{"uses":"tool.shop.refund","key":"ddce095e32e97ca77090619194ebacf5","call":3,"binding":true,"idempotent":false,"approvalId":"01a2d6e8-19f7-73ec-83eb-ee36f2a6cfff"}', '\x7b2277686f223a2274776f2d636c6f636b732d7473222c22616d6f756e74223a352c22776879223a5b2241626f75742077656174686572222c2241626f75742074726166666963225d7d', '2027-01-02 14:57:44.951+00', 'd37e004b8416:6e209d65034ea9839fa88f67bb219a00237f5d53c620539b6c14e94530774f95');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1a63-717a-afd2-42625779f8b7', 1, 1, 'CALL', '{"step":"draw","uses":"tool.shop.note","key":"7f95dfad7bc8166c5f934dd79465055e","call":1,"binding":true,"idempotent":false}', '\x7b2277686f223a2272657175657374732d7079222c227469636b6574223a2262373962643833392d393464352d343731642d393136632d666230303334336461623162227d', '2027-01-02 14:57:45.114+00', 'd37e004b8416:59ddb86488493934cd484a488c000ebbc7421598eac492a2ef69ec6e59e48f05');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1a63-717a-afd2-42625779f8b7', 4, 1, 'CALL', '{"uses":"tool.shop.order","key":"a613213f8bb93fa0c6c0105f0a757827","call":2,"idempotent":true}', '\x7b226964223a2237222c2277686f223a2272657175657374732d7079222c22657870616e64223a226c696e6573227d', '2027-01-02 14:57:45.124+00', 'd37e004b8416:156ceb698300e0ba8059a3032713c6f7504190b930b51c0fbc01593699a32eb0');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1a63-717a-afd2-42625779f8b7', 5, 1, 'RESULT', '{"call":2,"uses":"tool.shop.order","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"durationMs":2}', '\x7b22646964223a22474554202f6f72646572732f373f77686f3d72657175657374732d707926657870616e643d6c696e6573222c226279746573223a307d', '2027-01-02 14:57:45.127+00', 'd37e004b8416:300191fb53888797ca3082df325b42aaf0ab57c3a34f9bba97896b682c7c6a76');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1a63-717a-afd2-42625779f8b7', 8, 1, 'CALL', '{"uses":"tool.shop.note","key":"c301b57148d93fa1a410c4fd81e99823","call":4,"binding":true,"idempotent":false}', '\x7b2277686f223a2272657175657374732d7079222c2274657874223a22612062222c22746167223a5b2231222c2232225d7d', '2027-01-02 14:57:45.134+00', 'd37e004b8416:7656b8870d8cbda5f6353fb906f96854960401f333c599e5c30cd16ead053d29');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1a63-717a-afd2-42625779f8b7', 9, 1, 'RESULT', '{"call":4,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a33367d', '2027-01-02 14:57:45.136+00', 'd37e004b8416:25668b6096a36c90909a44e7b7cb041ff2f074afaac202e72c91a1feac483557');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1b15-719c-94f5-0718de64fd39', 1, 1, 'CALL', '{"step":"draw","uses":"tool.shop.note","key":"e167bc0ceb42efd5f3bcef19768259fb","call":1,"binding":true,"idempotent":false}', '\x7b2277686f223a2272657175657374732d7473222c227469636b6574223a2239306632373535362d653235662d346135322d383262342d666530646436663130383661227d', '2027-01-02 14:57:45.284+00', 'd37e004b8416:91c32094cd746f1975c493f7f867223a869247948f905168b53452a9e57b1609');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1b15-719c-94f5-0718de64fd39', 2, 1, 'RESULT', '{"call":1,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a36397d', '2027-01-02 14:57:45.286+00', 'd37e004b8416:cba3e774e00f6cedd951649e32d7d61c7486660890f09454dc8909fecfab3613');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1b15-719c-94f5-0718de64fd39', 3, 1, 'STEP', '{"step":"draw"}', '\x2239306632373535362d653235662d346135322d383262342d66653064643666313038366122', '2027-01-02 14:57:45.288+00', 'd37e004b8416:d3f9cd5dfd1a3a175b35569bb5328ca0cbe131fdc69e2b5bfc78ff671654bdec');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1b15-719c-94f5-0718de64fd39', 6, 1, 'CALL', '{"uses":"tool.shop.note","key":"389a5d4ce8da62155d96a48757b63154","call":3,"binding":true,"idempotent":false}', '\x7b2277686f223a2272657175657374732d7473222c2274657874223a22c3a9227d', '2027-01-02 14:57:45.324+00', 'd37e004b8416:1441b428722ec5302ff4691b155a851d160af96f48858b64a524b2c01b42d73c');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1b15-719c-94f5-0718de64fd39', 7, 1, 'RESULT', '{"call":3,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a33337d', '2027-01-02 14:57:45.328+00', 'd37e004b8416:471f336547d991646f6ff583e8b8cb3178d7697b9ab00013e71bfb8b2c228026');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1b15-719c-94f5-0718de64fd39', 10, 1, 'CALL', '{"uses":"tool.shop.note","key":"c98550bed89c29985ea9e13e610f954f","call":5,"binding":true,"idempotent":false}', '\x7b2277686f223a2272657175657374732d7473222c22626f6479426173653634223a2241502f2b67413d3d227d', '2027-01-02 14:57:45.339+00', 'd37e004b8416:2b68ff99551ca69261857cfef5b7850c1fe8bdb5aff78eec7205ec0876f95f65');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1b15-719c-94f5-0718de64fd39', 11, 1, 'RESULT', '{"call":5,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f7465733f77686f3d72657175657374732d7473222c226279746573223a347d', '2027-01-02 14:57:45.342+00', 'd37e004b8416:555a8523f24230c02ce2fbc773a35ef0ac9a7710aeda53643f907ccb3d27bc8b');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1b15-719c-94f5-0718de64fd39', 12, 1, 'APPROVAL', '{"uses":"tool.shop.refund","key":"cf2173f4f60faa59476480c5f29da994","call":6,"binding":true,"idempotent":false,"approvalId":"01a2d6e8-1b8b-7097-8536-2382d0aa5dd1"}', '\x7b2277686f223a2272657175657374732d7473222c22616d6f756e74223a352c227469636b6574223a2239306632373535362d653235662d346135322d383262342d666530646436663130383661227d', '2027-01-02 14:57:45.355+00', 'd37e004b8416:13a1ae1e61cbeebf046ea3193b2ed883a579975c2342a91842e9b1bf6eacd35e');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1bce-7018-bfdf-b9e150594322', 1, 1, 'CALL', '{"step":"note","uses":"tool.shop.note","key":"e6a56357a21f2a5b8090c1071bf8a430","call":1,"binding":true,"idempotent":false}', '\x7b2277686f223a22776974682d6368696c64227d', '2027-01-02 14:57:45.426+00', 'd37e004b8416:c6265dff89b535e549a247ff2799973d1904de59747349145829b735508fb783');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1bce-7018-bfdf-b9e150594322', 2, 1, 'RESULT', '{"call":1,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a32307d', '2027-01-02 14:57:45.428+00', 'd37e004b8416:d9f484cb0eb066354dfee57ded59479c3553203295d89619b6d251b2e10f826b');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1c53-747f-bbdf-f691da2eac0c', 3, 1, 'CALL', '{"step":"last","uses":"model.small","key":"3b6e6d2df27b0cd85eb39feff98921f7","prompt":{"lane":"chat/completions whole model.small","timelessKey":"3b6e6d2df27b0cd85eb39feff98921f7","overlapped":false},"call":2,"idempotent":true}', '\x7b226d6f64656c223a22736d616c6c222c226d65737361676573223a5b7b22726f6c65223a2273797374656d222c22636f6e74656e74223a2254616b652061206e6f74652c20616e64207468656e20726566756e642e227d2c7b22726f6c65223a2275736572222c22636f6e74656e74223a227b5c2277686f5c223a5c22776974682d6c6f6f705c227d227d5d2c22746f6f6c73223a5b7b2274797065223a2266756e6374696f6e222c2266756e6374696f6e223a7b226e616d65223a2273686f705f6e6f7465222c226465736372697074696f6e223a2243616c6c7320746f6f6c2e73686f702e6e6f74652e222c22706172616d6574657273223a7b2270726f70657274696573223a7b7d2c227265717569726564223a5b5d2c226164646974696f6e616c50726f70657274696573223a747275652c2274797065223a226f626a656374227d7d7d2c7b2274797065223a2266756e6374696f6e222c2266756e6374696f6e223a7b226e616d65223a2273686f705f6f72646572222c226465736372697074696f6e223a2243616c6c7320746f6f6c2e73686f702e6f726465722e222c22706172616d6574657273223a7b2270726f70657274696573223a7b226964223a7b2274797065223a22737472696e67227d7d2c227265717569726564223a5b226964225d2c226164646974696f6e616c50726f70657274696573223a747275652c2274797065223a226f626a656374227d7d7d2c7b2274797065223a2266756e6374696f6e222c2266756e6374696f6e223a7b226e616d65223a2273686f705f726566756e64222c226465736372697074696f6e223a2243616c6c7320746f6f6c2e73686f702e726566756e642e222c22706172616d6574657273223a7b2270726f70657274696573223a7b22616d6f756e74223a7b226d6178696d756d223a3130302c2274797065223a226e756d626572227d7d2c227265717569726564223a5b22616d6f756e74225d2c2274797065223a226f626a656374227d7d7d5d7d', '2027-01-02 14:57:45.572+00', 'd37e004b8416:7b3b95dd26cd7161815831901d3af1c615411aff3559c5c7286103cf71ad0f00');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1c53-747f-bbdf-f691da2eac0c', 4, 1, 'RESULT', '{"call":2,"uses":"model.small","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"usage":{"input_tokens":1000,"output_tokens":0},"costUsd":0.01,"overlapped":false,"durationMs":2}', '\x7b226f626a656374223a22636861742e636f6d706c6574696f6e222c226d6f64656c223a22736d616c6c222c2263686f69636573223a5b7b22696e646578223a302c226d657373616765223a7b22726f6c65223a22617373697374616e74222c22636f6e74656e74223a6e756c6c2c22746f6f6c5f63616c6c73223a5b7b226964223a2263616c6c5f30222c2274797065223a2266756e6374696f6e222c2266756e6374696f6e223a7b226e616d65223a2273686f705f6e6f7465222c22617267756d656e7473223a227b5c2277686f5c223a5c226c6f6f705c222c5c22616d6f756e745c223a357d227d7d5d7d2c2266696e6973685f726561736f6e223a22746f6f6c5f63616c6c73227d5d2c227573616765223a7b2270726f6d70745f746f6b656e73223a313030302c22636f6d706c6574696f6e5f746f6b656e73223a302c22746f74616c5f746f6b656e73223a313030307d7d', '2027-01-02 14:57:45.575+00', 'd37e004b8416:78b793f0958eb9d9ca736e0f185849f995cc49b3d96ab1b49c6e54f7753dcc58');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1c53-747f-bbdf-f691da2eac0c', 7, 1, 'CALL', '{"step":"last","uses":"model.small","key":"e7ab4d1fa9ecb9b31f9b6134dfc3bc4f","prompt":{"lane":"chat/completions whole model.small","timelessKey":"e7ab4d1fa9ecb9b31f9b6134dfc3bc4f","overlapped":false},"call":4,"idempotent":true}', '\x7b226d6f64656c223a22736d616c6c222c226d65737361676573223a5b7b22726f6c65223a2273797374656d222c22636f6e74656e74223a2254616b652061206e6f74652c20616e64207468656e20726566756e642e227d2c7b22726f6c65223a2275736572222c22636f6e74656e74223a227b5c2277686f5c223a5c22776974682d6c6f6f705c227d227d2c7b22726f6c65223a22617373697374616e74222c22636f6e74656e74223a22222c22746f6f6c5f63616c6c73223a5b7b226964223a2263616c6c5f30222c2266756e6374696f6e223a7b226e616d65223a2273686f705f6e6f7465222c22617267756d656e7473223a227b5c2277686f5c223a5c226c6f6f705c222c5c22616d6f756e745c223a357d227d2c2274797065223a2266756e6374696f6e227d5d7d2c7b22726f6c65223a22746f6f6c222c22746f6f6c5f63616c6c5f6964223a2263616c6c5f30222c22636f6e74656e74223a227b5c226469645c223a5c22504f5354202f6e6f7465735c222c5c2262797465735c223a32357d227d5d2c22746f6f6c73223a5b7b2274797065223a2266756e6374696f6e222c2266756e6374696f6e223a7b226e616d65223a2273686f705f6e6f7465222c226465736372697074696f6e223a2243616c6c7320746f6f6c2e73686f702e6e6f74652e222c22706172616d6574657273223a7b2270726f70657274696573223a7b7d2c227265717569726564223a5b5d2c226164646974696f6e616c50726f70657274696573223a747275652c2274797065223a226f626a656374227d7d7d2c7b2274797065223a2266756e6374696f6e222c2266756e6374696f6e223a7b226e616d65223a2273686f705f6f72646572222c226465736372697074696f6e223a2243616c6c7320746f6f6c2e73686f702e6f726465722e222c22706172616d6574657273223a7b2270726f70657274696573223a7b226964223a7b2274797065223a22737472696e67227d7d2c227265717569726564223a5b226964225d2c226164646974696f6e616c50726f70657274696573223a747275652c2274797065223a226f626a656374227d7d7d2c7b2274797065223a2266756e6374696f6e222c2266756e6374696f6e223a7b226e616d65223a2273686f705f726566756e64222c226465736372697074696f6e223a2243616c6c7320746f6f6c2e73686f702e726566756e642e222c22706172616d6574657273223a7b2270726f70657274696573223a7b22616d6f756e74223a7b226d6178696d756d223a3130302c2274797065223a226e756d626572227d7d2c227265717569726564223a5b22616d6f756e74225d2c2274797065223a226f626a656374227d7d7d5d7d', '2027-01-02 14:57:45.581+00', 'd37e004b8416:b6a42d1c1ffac33f08b9fbed6e6089c2e17896a318400dfa03f88b8dc48dd937');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1c53-747f-bbdf-f691da2eac0c', 8, 1, 'RESULT', '{"call":4,"uses":"model.small","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"usage":{"input_tokens":1000,"output_tokens":0},"costUsd":0.01,"overlapped":false,"durationMs":1}', '\x7b226f626a656374223a22636861742e636f6d706c6574696f6e222c226d6f64656c223a22736d616c6c222c2263686f69636573223a5b7b22696e646578223a302c226d657373616765223a7b22726f6c65223a22617373697374616e74222c22636f6e74656e74223a6e756c6c2c22746f6f6c5f63616c6c73223a5b7b226964223a2263616c6c5f31222c2274797065223a2266756e6374696f6e222c2266756e6374696f6e223a7b226e616d65223a2273686f705f726566756e64222c22617267756d656e7473223a227b5c2277686f5c223a5c226c6f6f705c222c5c22616d6f756e745c223a357d227d7d5d7d2c2266696e6973685f726561736f6e223a22746f6f6c5f63616c6c73227d5d2c227573616765223a7b2270726f6d70745f746f6b656e73223a313030302c22636f6d706c6574696f6e5f746f6b656e73223a302c22746f74616c5f746f6b656e73223a313030307d7d', '2027-01-02 14:57:45.583+00', 'd37e004b8416:7e5c5ae47b8b102d7e80233f3c8a5126d106a42d598bb1e43acbd43e7dbc3d44');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1c53-747f-bbdf-f691da2eac0c', 9, 1, 'APPROVAL', '{"step":"last","uses":"tool.shop.refund","key":"b17d29391a6f3df83023d60067a1bcb7","call":5,"binding":true,"idempotent":false,"approvalId":"01a2d6e8-1c70-77aa-85af-a9c8a285a58f"}', '\x7b2277686f223a226c6f6f70222c22616d6f756e74223a357d', '2027-01-02 14:57:45.584+00', 'd37e004b8416:7d37b47dc393f00c6dc62dc16d41c03454aebcb8342e9db0b580f0ff23bb947c');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1cab-763a-8c3c-d325eb6ca4a7', 1, 1, 'CALL', '{"uses":"tool.shop.note","key":"c3ebf5f0cf0f3e63eb992b8c774f32eb","call":1,"binding":true,"idempotent":false}', '\x7b2277686f223a2266696e6973686564227d', '2027-01-02 14:57:45.662+00', 'd37e004b8416:7434b771be4902d375dabdf9e1ea8ce92507f9693e92603de29eedd43fbdb339');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1cab-763a-8c3c-d325eb6ca4a7', 2, 1, 'RESULT', '{"call":1,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a31387d', '2027-01-02 14:57:45.664+00', 'd37e004b8416:e7206f6f17fadbe9e0c15b7975829b601b8ec7d85a19a785f9c4aa3cf75866a6');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1cab-763a-8c3c-d325eb6ca4a7', 3, 1, 'APPROVAL', '{"uses":"tool.shop.refund","key":"7172c8f417dfacae2ac6c3562c83e5d5","call":2,"binding":true,"idempotent":false,"approvalId":"01a2d6e8-1cc1-75c3-83cf-42a64b5a1f3e"}', '\x7b2277686f223a2266696e6973686564222c22616d6f756e74223a357d', '2027-01-02 14:57:45.665+00', 'd37e004b8416:d45d6355ab1086a6fbb12a7d2c52879db6f407ece1f7dbe4b6d1aa84d07eff35');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1d52-7183-8471-61e37a647223', 1, 1, 'CALL', '{"uses":"tool.shop.note","key":"8ee320f79e1f8f02e2b118d17c2f2b6b","call":1,"binding":true,"idempotent":false}', '\x7b2277686f223a2272656a6563746564227d', '2027-01-02 14:57:45.815+00', 'd37e004b8416:bc5737e8ac022f7683f284728286d640b46d1248cebedf25068b2232dd536b5b');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1d52-7183-8471-61e37a647223', 2, 1, 'RESULT', '{"call":1,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:45 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a31387d', '2027-01-02 14:57:45.817+00', 'd37e004b8416:57324292bf8baf52bd7a6c2d7061ec55e152b78b1f0e065d6368bd04db6f1ab1');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1d52-7183-8471-61e37a647223', 3, 1, 'APPROVAL', '{"uses":"tool.shop.refund","key":"3e2137056cf7ae1a3028420f07c5f77b","call":2,"binding":true,"idempotent":false,"approvalId":"01a2d6e8-1d5a-707d-93ac-8d5870590d96"}', '\x7b2277686f223a2272656a6563746564222c22616d6f756e74223a357d', '2027-01-02 14:57:45.818+00', 'd37e004b8416:92a61a6da014d1eea803ff4e948e6d90643c0397bf83e9512bd9b0a2e081a15f');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1cab-763a-8c3c-d325eb6ca4a7', 4, 1, 'DECISION', '{"call":2,"uses":"tool.shop.refund","approvalId":"01a2d6e8-1cc1-75c3-83cf-42a64b5a1f3e","status":"APPROVED","decidedBy":"admin","comment":null}', '\x7b2277686f223a2266696e6973686564222c22616d6f756e74223a357d', '2027-01-02 14:57:46.088+00', 'd37e004b8416:6b4b0cadab3e6810420ed8bbed413ccbc9c13868ce7ed5f71c2bc3f7ac4e7962');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1dde-772d-8bb1-2c105dd0b178', 2, 1, 'RESULT', '{"call":1,"uses":"tool.shop.note","status":200,"headers":{"content-type":"application/json","date":"Sat, 02 Jan 2027 14:57:46 GMT"},"durationMs":1}', '\x7b22646964223a22504f5354202f6e6f746573222c226279746573223a32327d', '2027-01-02 14:57:46.002+00', 'd37e004b8416:e84087ac4af2841674e28dc0f4fafafb2e13c3121f84bac066a0be909795e040');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1dde-772d-8bb1-2c105dd0b178', 3, 1, 'APPROVAL', '{"uses":"tool.shop.refund","key":"7d0435610ec89cad7a85ec816b35311b","call":2,"binding":true,"idempotent":false,"approvalId":"01a2d6e8-1e15-76f8-86a6-a25f9c265df4"}', '\x7b2277686f223a22656c736577686572652d7473222c22616d6f756e74223a357d', '2027-01-02 14:57:46.005+00', 'd37e004b8416:7e9073ee3a4f5df37e13e72eb5527d72d53db7772de6e099d3741f9c93514718');
INSERT INTO pawl.run_journal VALUES ('01a2d6e8-1cfc-739a-af76-47e6173432fd', 4, 1, 'DECISION', '{"call":2,"uses":"tool.shop.refund","approvalId":"01a2d6e8-1d16-70af-94b1-596a5d30face","status":"APPROVED","decidedBy":"admin","comment":null}', '\x7b2277686f223a2264656369646564222c22616d6f756e74223a357d', '2027-01-02 14:57:48.492+00', 'd37e004b8416:d5e0a03fec927418c6f1f9c91600a47f0dce3343216e81e01ce8f582537cd23f');


INSERT INTO pawl.run_logs VALUES ('01a2d6e8-0cb8-707b-8f4a-ee98cdf1671a', 1, '\x6e6f74653a2063616c6c696e6720746f6f6c2e73686f702e6e6f74650a726566756e643a2063616c6c696e6720746f6f6c2e73686f702e726566756e640a');
INSERT INTO pawl.run_logs VALUES ('01a2d6e8-132b-7469-b162-9662521d546e', 1, '\x4265666f72652074686520617070726f76616c0a');
INSERT INTO pawl.run_logs VALUES ('01a2d6e8-1bce-7018-bfdf-b9e150594322', 1, '\x6e6f74653a2063616c6c696e6720746f6f6c2e73686f702e6e6f74650a6c6173743a2072756e6e696e67207061636b616765642d74732061732072756e2030316132643665382d316264362d373433392d613231302d3737656233633666393165640a');
INSERT INTO pawl.run_logs VALUES ('01a2d6e8-1c53-747f-bbdf-f691da2eac0c', 1, '\x6e6f74653a2063616c6c696e6720746f6f6c2e73686f702e6e6f74650a6c6173743a2061736b696e67206f70656e61692f736d616c6c20617320636c65726b0a6c6173743a2063616c6c656420746f6f6c2e73686f702e6e6f74650a');
INSERT INTO pawl.run_logs VALUES ('01a2d6e8-1cab-763a-8c3c-d325eb6ca4a7', 1, '\x4265666f72652074686520617070726f76616c0a');
INSERT INTO pawl.run_logs VALUES ('01a2d6e8-1cfc-739a-af76-47e6173432fd', 1, '\x4265666f72652074686520617070726f76616c0a');
INSERT INTO pawl.run_logs VALUES ('01a2d6e8-1d52-7183-8471-61e37a647223', 1, '\x4265666f72652074686520617070726f76616c0a');
INSERT INTO pawl.run_logs VALUES ('01a2d6e8-1d96-75d8-816d-7c633f8d5750', 1, '\x4265666f72652074686520617070726f76616c0a');
INSERT INTO pawl.run_logs VALUES ('01a2d6e8-1cab-763a-8c3c-d325eb6ca4a7', 2, '\x41667465722074686520617070726f76616c0a');
INSERT INTO pawl.run_logs VALUES ('01a2d6e8-20b0-756a-b8ec-3a078b5f2f79', 1, '\x4265666f72652074686520617070726f76616c0a');
INSERT INTO pawl.run_logs VALUES ('01a2d6e8-264d-71b3-bd97-7832e63edf94', 1, '\x54726163656261636b20286d6f737420726563656e742063616c6c206c617374293a0a202046696c6520222f6167656e742f6167656e742e7079222c206c696e6520312c20696e203c6d6f64756c653e0a2020202072616973652056616c75654572726f7228226e6f22290a56616c75654572726f723a206e6f0a');


INSERT INTO pawl.run_rollups VALUES ('01a2d6e8-0e64-7379-abc5-93563e9716a1', 'DAY', '2027-01-02 00:00:00+00', '{"121": 1, "cost": 0, "SUCCEEDED": 1}');
INSERT INTO pawl.run_rollups VALUES ('01a2d6e8-0e64-7379-abc5-93563e9716a1', 'HOUR', '2027-01-02 14:00:00+00', '{"121": 1, "cost": 0, "SUCCEEDED": 1}');
INSERT INTO pawl.run_rollups VALUES ('environment:default', 'MINUTE', '2027-01-02 14:57:00+00', '{"121": 1, "cost": 0, "SUCCEEDED": 1}');
INSERT INTO pawl.run_rollups VALUES ('01a2d6e8-0e75-777e-93e9-8e72e9323219', 'ALL', '1970-01-01 00:00:00+00', '{"121": 1, "cost": 0, "SUCCEEDED": 1}');
INSERT INTO pawl.run_rollups VALUES ('environment:default', 'HOUR', '2027-01-02 14:00:00+00', '{"121": 1, "cost": 0, "SUCCEEDED": 1}');
INSERT INTO pawl.run_rollups VALUES ('01a2d6e8-0e64-7379-abc5-93563e9716a1', 'MINUTE', '2027-01-02 14:57:00+00', '{"121": 1, "cost": 0, "SUCCEEDED": 1}');
INSERT INTO pawl.run_rollups VALUES ('environment:default', 'DAY', '2027-01-02 00:00:00+00', '{"121": 1, "cost": 0, "SUCCEEDED": 1}');


INSERT INTO pawl.secrets VALUES ('default', 'SHOP_TOKEN', 'd37e004b8416.hbOSQGE6GgXjH/eDwoDKRe0bZgmPy8Xc6oVH4ZLcvsUl06yyrcR+vAav7+o1+LyxCA==', 'admin', '2027-01-02 14:57:36.513766+00');
INSERT INTO pawl.secrets VALUES ('default', 'MODEL_KEY', 'd37e004b8416.VWCGne36sNiajrZBT0aQQ9hhSgYGR1E/8R5eV69uB5l5WH7qYlfH11Saj++1M/f/', 'admin', '2027-01-02 14:57:36.548839+00');
INSERT INTO pawl.secrets VALUES ('staging', 'STAGING_TOKEN', 'd37e004b8416.fmyCByQti69GxKKKQVyOcJ57ISxTw7HbkM9QA/s4VFtTUMJhZoBwdmPyv6Qhs1MC', 'admin', '2027-01-02 14:57:36.56955+00');
INSERT INTO pawl.secrets VALUES ('default', 'trigger:01a2d6e8-25eb-756f-937f-3102146c2fc2', 'd37e004b8416.f3sddCFwPt1MJEBrWnWTyA5gILBR4V4dRC4Cb3+kHwjW6TD9JzXoJEKbRVg8yRDgCee8zCnKpVsL2KaJZs6J6zg39oHD44PHz0I1rbhn', 'pawl', '2027-01-02 14:57:48.0131+00');
INSERT INTO pawl.secrets VALUES ('default', 'notifier:01a2d6e8-261c-7208-bf3a-a41be8af781f:url', 'd37e004b8416.gFRrGPgOvP0xifEEZ+5sNm+o80uDaZcsp/VDoCvh04ciIiTDkzfi2Z18g4xI3tFFhcBMFkoofFUC', 'pawl', '2027-01-02 14:57:48.061167+00');
INSERT INTO pawl.secrets VALUES ('default', 'notifier:01a2d6e8-261c-7208-bf3a-a41be8af781f:secret', 'd37e004b8416.qBlNvqddtUJgIiERL4XXUhdJSGvPHC1tQMW8oHVaiYWQVWkqhNkn719o7JM5HXu7p3ktIemVD07Jjef6/WKDfvgHGZW+qY+8SH2EBa/Z', 'pawl', '2027-01-02 14:57:48.061167+00');


INSERT INTO pawl.single_file_packages VALUES ('PYTHON', '{greeting}', '840c3c45a67b321f2fcdfa2a4ba5eb5cc09f0b10a95e59c731ff200a571727f3', '{"packages":[{"name":"greeting","version":"1.0.0","digest":"3af54b9d472750b110f73da6c34f8ffe712678ff855aab3bb4308735d44c0d62"}],"requirementsDigest":"a1c35c96ffc40c7f67d71f8f5691b4d9f083ed6d04052f46a5453fc5f50131b8","identity":"cpython-311-linux-x86_64"}');


INSERT INTO pawl.snapshots VALUES ('c644864e0285f0e7dd4cb32bf0b208be29b1ff35917a3dc659e157af11a3fed1', 'agentic.dev/snapshot/v1', 'pawl/1', 'default', '27508966328d62e12658056bd249ef1a5ba8cb5f3f850eac78dffbc42425fab0', 'de35916eae2beb814ec2f73652766c68ad989f73b9bcad764967d9962ad2b500', NULL);


INSERT INTO pawl.triggers VALUES ('01a2d6e8-25eb-756f-937f-3102146c2fc2', 'default', 'orders', 'webhook', 'echo', NULL, '{"signature":"GITHUB","mapping":{"order":"${body.id}"},"when":null,"deliveryId":null}', false, NULL, '0c90525574871b89b9c0ddd8a66c0a3ca82e240b5eef995d7aa055f6af870324', '{}', 'admin', '2027-01-02 14:57:48.0131+00');
INSERT INTO pawl.triggers VALUES ('01a2d6e8-27e4-720f-bddc-3e76cef39e8c', 'default', 'nightly', 'schedule', 'echo', NULL, '{"cron":"0 3 * * *","timeZone":"UTC","params":{"who":"schedule"}}', false, '2027-01-03 03:00:00+00', NULL, '{}', 'admin', '2027-01-02 14:57:48.522296+00');


INSERT INTO pawl.turns VALUES (77, 'runs', 'default', '01a2d6e8-25d2-776d-b98b-8cdfbcd4708f');
INSERT INTO pawl.turns VALUES (78, 'runs', 'default', '01a2d6e8-0e64-7379-abc5-93563e9716a1');
INSERT INTO pawl.turns VALUES (79, 'builds', 'default', '01a2d6e8-27d5-753e-bfc3-7bd4100f3270');


INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (3, NULL, 1, '{"approvalId":"01a2d6e8-0c61-709a-8dda-aa16ea2454a4"}', 0, '2027-01-09 14:57:41.532+00', 0, 25, NULL, '2027-01-02 14:57:41.532747+00', '2027-01-02 14:57:41.532747+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (8, NULL, 1, '{"approvalId":"01a2d6e8-0e21-7558-933b-76b8afe294a0"}', 0, '2027-01-09 14:57:41.974+00', 0, 25, NULL, '2027-01-02 14:57:41.974417+00', '2027-01-02 14:57:41.974417+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (12, NULL, 1, '{"approvalId":"01a2d6e8-1353-75ae-a49c-f3d2dbba8bd5"}', 0, '2027-01-09 14:57:43.305+00', 0, 25, NULL, '2027-01-02 14:57:43.30577+00', '2027-01-02 14:57:43.30577+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (16, NULL, 1, '{"approvalId":"01a2d6e8-171b-70f8-9612-31dc5ca6944e"}', 0, '2027-01-09 14:57:44.273+00', 0, 25, NULL, '2027-01-02 14:57:44.273821+00', '2027-01-02 14:57:44.273821+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (20, NULL, 1, '{"approvalId":"01a2d6e8-17e4-73eb-8a5b-106e24dd0b7c"}', 0, '2027-01-09 14:57:44.473+00', 0, 25, NULL, '2027-01-02 14:57:44.473045+00', '2027-01-02 14:57:44.473045+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (24, NULL, 1, '{"approvalId":"01a2d6e8-1895-75cc-a2f0-ec9f99ff367f"}', 0, '2027-01-09 14:57:44.653+00', 0, 25, NULL, '2027-01-02 14:57:44.653101+00', '2027-01-02 14:57:44.653101+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (28, NULL, 1, '{"approvalId":"01a2d6e8-1931-74ba-9e7f-71c1cda57832"}', 0, '2027-01-09 14:57:44.806+00', 0, 25, NULL, '2027-01-02 14:57:44.806579+00', '2027-01-02 14:57:44.806579+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (32, NULL, 1, '{"approvalId":"01a2d6e8-19f7-73ec-83eb-ee36f2a6cfff"}', 0, '2027-01-09 14:57:45.008+00', 0, 25, NULL, '2027-01-02 14:57:45.0083+00', '2027-01-02 14:57:45.0083+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (36, NULL, 1, '{"approvalId":"01a2d6e8-1ab8-750d-bd96-ab1cf9430973"}', 0, '2027-01-09 14:57:45.197+00', 0, 25, NULL, '2027-01-02 14:57:45.197724+00', '2027-01-02 14:57:45.197724+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (40, NULL, 1, '{"approvalId":"01a2d6e8-1b8b-7097-8536-2382d0aa5dd1"}', 0, '2027-01-09 14:57:45.412+00', 0, 25, NULL, '2027-01-02 14:57:45.41211+00', '2027-01-02 14:57:45.41211+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (44, NULL, 1, '{"approvalId":"01a2d6e8-1c12-73bd-a961-88ee7ae2fb09"}', 0, '2027-01-09 14:57:45.545+00', 0, 25, NULL, '2027-01-02 14:57:45.545216+00', '2027-01-02 14:57:45.545216+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (49, NULL, 1, '{"approvalId":"01a2d6e8-1cc1-75c3-83cf-42a64b5a1f3e"}', 0, '2027-01-09 14:57:45.717+00', 0, 25, NULL, '2027-01-02 14:57:45.717548+00', '2027-01-02 14:57:45.717548+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (52, NULL, 1, '{"approvalId":"01a2d6e8-1d16-70af-94b1-596a5d30face"}', 0, '2027-01-09 14:57:45.802+00', 0, 25, NULL, '2027-01-02 14:57:45.802282+00', '2027-01-02 14:57:45.802282+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (55, NULL, 1, '{"approvalId":"01a2d6e8-1d5a-707d-93ac-8d5870590d96"}', 0, '2027-01-09 14:57:45.87+00', 0, 25, NULL, '2027-01-02 14:57:45.870543+00', '2027-01-02 14:57:45.870543+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (58, NULL, 1, '{"approvalId":"01a2d6e8-1da0-71c6-96e2-2fdf38cdbf38"}', 0, '2027-01-09 14:57:45.941+00', 0, 25, NULL, '2027-01-02 14:57:45.941449+00', '2027-01-02 14:57:45.941449+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (61, NULL, 1, '{"approvalId":"01a2d6e8-1e15-76f8-86a6-a25f9c265df4"}', 0, '2027-01-09 14:57:46.059+00', 0, 25, NULL, '2027-01-02 14:57:46.059374+00', '2027-01-02 14:57:46.059374+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (66, NULL, 1, '{"approvalId":"01a2d6e8-20c7-74b9-9e6c-148d57ff3fce"}', 0, '2027-01-02 15:57:46.747+00', 0, 25, NULL, '2027-01-02 14:57:46.747967+00', '2027-01-02 14:57:46.747967+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (76, NULL, 10, '{"id":"01a2d6e8-2675-774c-b093-c5d802286df3","attempts":1}', 0, '2027-01-02 14:57:53.171+00', 0, 25, NULL, '2027-01-02 14:57:48.166434+00', '2027-01-02 14:57:48.166434+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (77, NULL, 11, '{"runId":"01a2d6e8-27ad-7752-b913-dc9119b512fd","environment":"default","agentId":"01a2d6e8-25d2-776d-b98b-8cdfbcd4708f","versionId":"01a2d6e8-25d6-71fd-a5aa-081d48121cd5"}', 0, '2027-01-02 14:47:48.461728+00', 0, 25, NULL, '2027-01-02 14:57:48.461728+00', '2027-01-02 14:57:48.461728+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (78, NULL, 11, '{"environment":"default","agentId":"01a2d6e8-0e64-7379-abc5-93563e9716a1","versionId":"01a2d6e8-0e75-777e-93e9-8e72e9323219","workflow":null,"parentId":null,"runId":"01a2d6e8-1cfc-739a-af76-47e6173432fd","resumed":true}', 0, '2027-01-02 14:47:48.491082+00', 0, 25, NULL, '2027-01-02 14:57:48.491082+00', '2027-01-02 14:57:48.491082+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (79, NULL, 12, '{"versionId":"01a2d6e8-27da-744a-88a9-fb82633100a9","environment":"default","agentId":"01a2d6e8-27d5-753e-bfc3-7bd4100f3270"}', 0, '2027-01-02 14:47:48.506378+00', 0, 25, NULL, '2027-01-02 14:57:48.506378+00', '2027-01-02 14:57:48.506378+00', NULL, NULL, NULL, 0, NULL, DEFAULT);
INSERT INTO pawl_queue._private_jobs OVERRIDING SYSTEM VALUE VALUES (80, NULL, 9, '{"scheduleId":"01a2d6e8-27e4-720f-bddc-3e76cef39e8c"}', 0, '2027-01-03 03:00:00+00', 0, 25, NULL, '2027-01-02 14:57:48.522296+00', '2027-01-02 14:57:48.522296+00', NULL, NULL, NULL, 0, NULL, DEFAULT);


INSERT INTO pawl_queue._private_tasks OVERRIDING SYSTEM VALUE VALUES (1, 'expire-approval');
INSERT INTO pawl_queue._private_tasks OVERRIDING SYSTEM VALUE VALUES (2, 'withdraw-approvals');
INSERT INTO pawl_queue._private_tasks OVERRIDING SYSTEM VALUE VALUES (3, 'judge-canary');
INSERT INTO pawl_queue._private_tasks OVERRIDING SYSTEM VALUE VALUES (4, 'report:run.ended');
INSERT INTO pawl_queue._private_tasks OVERRIDING SYSTEM VALUE VALUES (5, 'report:approval.requested');
INSERT INTO pawl_queue._private_tasks OVERRIDING SYSTEM VALUE VALUES (6, 'report:version.failed');
INSERT INTO pawl_queue._private_tasks OVERRIDING SYSTEM VALUE VALUES (7, 'report:canary.withdrawn');
INSERT INTO pawl_queue._private_tasks OVERRIDING SYSTEM VALUE VALUES (8, 'report:schedule.failed');
INSERT INTO pawl_queue._private_tasks OVERRIDING SYSTEM VALUE VALUES (9, 'schedule');
INSERT INTO pawl_queue._private_tasks OVERRIDING SYSTEM VALUE VALUES (10, 'notify');
INSERT INTO pawl_queue._private_tasks OVERRIDING SYSTEM VALUE VALUES (11, 'run');
INSERT INTO pawl_queue._private_tasks OVERRIDING SYSTEM VALUE VALUES (12, 'deploy');
INSERT INTO pawl_queue._private_tasks OVERRIDING SYSTEM VALUE VALUES (13, 'rebuild');


INSERT INTO pawl_queue.migrations VALUES (1, '2027-01-02 14:57:35.603717+00', true);
INSERT INTO pawl_queue.migrations VALUES (2, '2027-01-02 14:57:35.61259+00', false);
INSERT INTO pawl_queue.migrations VALUES (3, '2027-01-02 14:57:35.616579+00', true);
INSERT INTO pawl_queue.migrations VALUES (4, '2027-01-02 14:57:35.618514+00', false);
INSERT INTO pawl_queue.migrations VALUES (5, '2027-01-02 14:57:35.620428+00', false);
INSERT INTO pawl_queue.migrations VALUES (6, '2027-01-02 14:57:35.622549+00', false);
INSERT INTO pawl_queue.migrations VALUES (7, '2027-01-02 14:57:35.624042+00', false);
INSERT INTO pawl_queue.migrations VALUES (8, '2027-01-02 14:57:35.625647+00', false);
INSERT INTO pawl_queue.migrations VALUES (9, '2027-01-02 14:57:35.627452+00', false);
INSERT INTO pawl_queue.migrations VALUES (10, '2027-01-02 14:57:35.628514+00', false);
INSERT INTO pawl_queue.migrations VALUES (11, '2027-01-02 14:57:35.629131+00', true);
INSERT INTO pawl_queue.migrations VALUES (12, '2027-01-02 14:57:35.644569+00', false);
INSERT INTO pawl_queue.migrations VALUES (13, '2027-01-02 14:57:35.646105+00', true);
INSERT INTO pawl_queue.migrations VALUES (14, '2027-01-02 14:57:35.648079+00', true);
INSERT INTO pawl_queue.migrations VALUES (15, '2027-01-02 14:57:35.649459+00', false);
INSERT INTO pawl_queue.migrations VALUES (16, '2027-01-02 14:57:35.650704+00', true);
INSERT INTO pawl_queue.migrations VALUES (17, '2027-01-02 14:57:35.652732+00', false);
INSERT INTO pawl_queue.migrations VALUES (18, '2027-01-02 14:57:35.654704+00', false);
INSERT INTO pawl_queue.migrations VALUES (19, '2027-01-02 14:57:35.656136+00', true);


SELECT pg_catalog.setval('pawl.migrations_id_seq', 14, true);


SELECT pg_catalog.setval('pawl_queue.job_queues_id_seq', 1, false);


SELECT pg_catalog.setval('pawl_queue.jobs_id_seq1', 80, true);


SELECT pg_catalog.setval('pawl_queue.tasks_id_seq', 54, true);


ALTER TABLE ONLY pawl.migrations
    ADD CONSTRAINT "PK_8c82d7f526340ab734260ea46be" PRIMARY KEY (id);


ALTER TABLE ONLY pawl.agent_runs
    ADD CONSTRAINT agent_runs_pkey PRIMARY KEY (id);


ALTER TABLE ONLY pawl.agent_versions
    ADD CONSTRAINT agent_versions_number_key UNIQUE (agent_id, version_no);


ALTER TABLE ONLY pawl.agent_versions
    ADD CONSTRAINT agent_versions_pkey PRIMARY KEY (id);


ALTER TABLE ONLY pawl.agents
    ADD CONSTRAINT agents_name_key UNIQUE (environment, name);


ALTER TABLE ONLY pawl.agents
    ADD CONSTRAINT agents_pkey PRIMARY KEY (id);


ALTER TABLE ONLY pawl.api_keys
    ADD CONSTRAINT api_keys_hash_key UNIQUE (hash);


ALTER TABLE ONLY pawl.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);


ALTER TABLE ONLY pawl.approvals
    ADD CONSTRAINT approvals_call_key UNIQUE (run_id, call);


ALTER TABLE ONLY pawl.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (id);


ALTER TABLE ONLY pawl.artifacts
    ADD CONSTRAINT artifacts_pkey PRIMARY KEY (digest);


ALTER TABLE ONLY pawl.backlog
    ADD CONSTRAINT backlog_pkey PRIMARY KEY (lane, tenant, owner, "position");


ALTER TABLE ONLY pawl.blob_claims
    ADD CONSTRAINT blob_claims_pkey PRIMARY KEY (digest);


ALTER TABLE ONLY pawl.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (id);


ALTER TABLE ONLY pawl.concurrency_limits
    ADD CONSTRAINT concurrency_limits_pkey PRIMARY KEY (lane, tenant, owner);


ALTER TABLE ONLY pawl.current_snapshots
    ADD CONSTRAINT current_snapshots_pkey PRIMARY KEY (environment);


ALTER TABLE ONLY pawl.environments
    ADD CONSTRAINT environments_pkey PRIMARY KEY (name);


ALTER TABLE ONLY pawl.file_contents
    ADD CONSTRAINT file_contents_pkey PRIMARY KEY (digest);


ALTER TABLE ONLY pawl.firings
    ADD CONSTRAINT firings_pkey PRIMARY KEY (id);


ALTER TABLE ONLY pawl.flags
    ADD CONSTRAINT flags_pkey PRIMARY KEY (name);


ALTER TABLE ONLY pawl.heartbeats
    ADD CONSTRAINT heartbeats_pkey PRIMARY KEY (pool_id);


ALTER TABLE ONLY pawl.layers
    ADD CONSTRAINT layers_pkey PRIMARY KEY (lock_digest, identity);


ALTER TABLE ONLY pawl.notifications
    ADD CONSTRAINT notifications_pkey PRIMARY KEY (id);


ALTER TABLE ONLY pawl.notifications
    ADD CONSTRAINT notifications_subject_key UNIQUE (notifier_id, event, subject);


ALTER TABLE ONLY pawl.notifiers
    ADD CONSTRAINT notifiers_name_key UNIQUE (environment, name);


ALTER TABLE ONLY pawl.notifiers
    ADD CONSTRAINT notifiers_pkey PRIMARY KEY (id);


ALTER TABLE ONLY pawl.packages
    ADD CONSTRAINT packages_file_key UNIQUE (runtime, name, file);


ALTER TABLE ONLY pawl.packages
    ADD CONSTRAINT packages_pkey PRIMARY KEY (id);


ALTER TABLE ONLY pawl.revocations
    ADD CONSTRAINT revocations_pkey PRIMARY KEY (id);


ALTER TABLE ONLY pawl.run_bindings
    ADD CONSTRAINT run_bindings_pkey PRIMARY KEY (run_id, agent_id);


ALTER TABLE ONLY pawl.run_endings
    ADD CONSTRAINT run_endings_pkey PRIMARY KEY (run_id);


ALTER TABLE ONLY pawl.run_journal
    ADD CONSTRAINT run_journal_pkey PRIMARY KEY (run_id, "position");


ALTER TABLE ONLY pawl.run_logs
    ADD CONSTRAINT run_logs_pkey PRIMARY KEY (run_id, "position");


ALTER TABLE ONLY pawl.run_rollups
    ADD CONSTRAINT run_rollups_pkey PRIMARY KEY (subject, span, starts_at);


ALTER TABLE ONLY pawl.secrets
    ADD CONSTRAINT secrets_pkey PRIMARY KEY (environment, name);


ALTER TABLE ONLY pawl.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (hash);


ALTER TABLE ONLY pawl.single_file_packages
    ADD CONSTRAINT single_file_packages_pkey PRIMARY KEY (runtime);


ALTER TABLE ONLY pawl.snapshots
    ADD CONSTRAINT snapshots_pkey PRIMARY KEY (digest);


ALTER TABLE ONLY pawl.triggers
    ADD CONSTRAINT triggers_name_key UNIQUE (environment, name);


ALTER TABLE ONLY pawl.triggers
    ADD CONSTRAINT triggers_pkey PRIMARY KEY (id);


ALTER TABLE ONLY pawl.triggers
    ADD CONSTRAINT triggers_token_key UNIQUE (token_hash);


ALTER TABLE ONLY pawl.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (job_id);


ALTER TABLE ONLY pawl_queue._private_job_queues
    ADD CONSTRAINT job_queues_pkey1 PRIMARY KEY (id);


ALTER TABLE ONLY pawl_queue._private_job_queues
    ADD CONSTRAINT job_queues_queue_name_key UNIQUE (queue_name);


ALTER TABLE ONLY pawl_queue._private_jobs
    ADD CONSTRAINT jobs_key_key1 UNIQUE (key);


ALTER TABLE ONLY pawl_queue._private_jobs
    ADD CONSTRAINT jobs_pkey1 PRIMARY KEY (id);


ALTER TABLE ONLY pawl_queue._private_known_crontabs
    ADD CONSTRAINT known_crontabs_pkey PRIMARY KEY (identifier);


ALTER TABLE ONLY pawl_queue.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);


ALTER TABLE ONLY pawl_queue._private_tasks
    ADD CONSTRAINT tasks_identifier_key UNIQUE (identifier);


ALTER TABLE ONLY pawl_queue._private_tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);


CREATE INDEX agent_runs_agent_idx ON pawl.agent_runs USING btree (agent_id, id);


CREATE INDEX agent_runs_canary_idx ON pawl.agent_runs USING btree (version_id, id) WHERE canary;


CREATE INDEX agent_runs_environment_idx ON pawl.agent_runs USING btree (environment, id);


CREATE UNIQUE INDEX agent_runs_idempotency_key ON pawl.agent_runs USING btree (environment, idempotency_key) WHERE (idempotency_key IS NOT NULL);


CREATE INDEX agent_runs_status_idx ON pawl.agent_runs USING btree (environment, status, id) WHERE (status <> 'SUCCEEDED'::text);


CREATE UNIQUE INDEX agent_runs_step_key ON pawl.agent_runs USING btree (parent_id, step) WHERE (parent_id IS NOT NULL);


CREATE INDEX agent_runs_unfinished_idx ON pawl.agent_runs USING btree (agent_id, version_id) WHERE (finished_at IS NULL);


CREATE INDEX agent_runs_version_idx ON pawl.agent_runs USING btree (version_id, id);


CREATE INDEX agent_runs_workflow_idx ON pawl.agent_runs USING btree (environment, workflow, id) WHERE (workflow IS NOT NULL);


CREATE INDEX agent_versions_building_idx ON pawl.agent_versions USING btree (agent_id) WHERE (state = 'BUILDING'::text);


CREATE INDEX agent_versions_lock_idx ON pawl.agent_versions USING btree (agent_id, requirements_digest, version_no) WHERE (requirements_digest IS NOT NULL);


CREATE INDEX agent_versions_rebuild_idx ON pawl.agent_versions USING btree (rebuild_started_at) WHERE (rebuild_started_at IS NOT NULL);


CREATE INDEX approvals_environment_idx ON pawl.approvals USING btree (environment, id);


CREATE INDEX approvals_status_idx ON pawl.approvals USING btree (environment, status, id);


CREATE INDEX changes_environment_idx ON pawl.changes USING btree (environment, id);


CREATE INDEX changes_subject_idx ON pawl.changes USING btree (environment, subject, id);


CREATE UNIQUE INDEX firings_delivery_key ON pawl.firings USING btree (trigger_id, delivery_id) WHERE ((delivery_id IS NOT NULL) AND (outcome = 'STARTED'::text));


CREATE UNIQUE INDEX firings_due_key ON pawl.firings USING btree (trigger_id, due_at) WHERE (due_at IS NOT NULL);


CREATE INDEX firings_run_idx ON pawl.firings USING btree (run_id) WHERE (run_id IS NOT NULL);


CREATE INDEX firings_trigger_idx ON pawl.firings USING btree (trigger_id, id);


CREATE INDEX notifications_notifier_idx ON pawl.notifications USING btree (notifier_id, id);


CREATE UNIQUE INDEX revocations_target_key ON pawl.revocations USING btree (environment, lifted_at, target);


CREATE INDEX run_bindings_version_idx ON pawl.run_bindings USING btree (version_id);


CREATE INDEX sessions_expires_at_idx ON pawl.sessions USING btree (expires_at);


CREATE INDEX turns_owner_idx ON pawl.turns USING btree (lane, tenant, owner);


CREATE INDEX jobs_main_index ON pawl_queue._private_jobs USING btree (priority, run_at) INCLUDE (id, task_id, job_queue_id) WHERE (is_available = true);


CREATE INDEX jobs_no_queue_index ON pawl_queue._private_jobs USING btree (priority, run_at) INCLUDE (id, task_id) WHERE ((is_available = true) AND (job_queue_id IS NULL));


CREATE TRIGGER agent_runs_ended AFTER UPDATE OF finished_at ON pawl.agent_runs FOR EACH ROW WHEN (((old.finished_at IS NULL) AND (new.finished_at IS NOT NULL))) EXECUTE FUNCTION pawl.note_run_ending();


CREATE TRIGGER agent_runs_inserted_ended AFTER INSERT ON pawl.agent_runs FOR EACH ROW WHEN ((new.finished_at IS NOT NULL)) EXECUTE FUNCTION pawl.note_run_ending();


CREATE TRIGGER artifacts_immutable BEFORE UPDATE ON pawl.artifacts FOR EACH ROW EXECUTE FUNCTION pawl.refuse_snapshot_update();


CREATE TRIGGER run_journal_append_only BEFORE DELETE OR UPDATE ON pawl.run_journal FOR EACH ROW EXECUTE FUNCTION pawl.keep_journal();


CREATE TRIGGER snapshots_immutable BEFORE UPDATE ON pawl.snapshots FOR EACH ROW EXECUTE FUNCTION pawl.refuse_snapshot_update();


CREATE TRIGGER announce_job AFTER INSERT OR UPDATE OF id, run_at ON pawl_queue._private_jobs FOR EACH ROW WHEN ((new.run_at <= now())) EXECUTE FUNCTION pawl.announce_job();


CREATE TRIGGER pass_turn AFTER DELETE ON pawl_queue._private_jobs FOR EACH ROW EXECUTE FUNCTION pawl.pass_turn();


ALTER TABLE ONLY pawl.agent_runs
    ADD CONSTRAINT agent_runs_agent_fkey FOREIGN KEY (agent_id) REFERENCES pawl.agents(id);


ALTER TABLE ONLY pawl.agent_runs
    ADD CONSTRAINT agent_runs_environment_fkey FOREIGN KEY (environment) REFERENCES pawl.environments(name);


ALTER TABLE ONLY pawl.agent_runs
    ADD CONSTRAINT agent_runs_parent_fkey FOREIGN KEY (parent_id) REFERENCES pawl.agent_runs(id) ON DELETE CASCADE;


ALTER TABLE ONLY pawl.agent_runs
    ADD CONSTRAINT agent_runs_snapshot_fkey FOREIGN KEY (snapshot_digest) REFERENCES pawl.snapshots(digest);


ALTER TABLE ONLY pawl.agent_runs
    ADD CONSTRAINT agent_runs_version_fkey FOREIGN KEY (version_id) REFERENCES pawl.agent_versions(id);


ALTER TABLE ONLY pawl.agent_versions
    ADD CONSTRAINT agent_versions_agent_fkey FOREIGN KEY (agent_id) REFERENCES pawl.agents(id);


ALTER TABLE ONLY pawl.agents
    ADD CONSTRAINT agents_active_version_fkey FOREIGN KEY (active_version_id) REFERENCES pawl.agent_versions(id);


ALTER TABLE ONLY pawl.agents
    ADD CONSTRAINT agents_canary_version_fkey FOREIGN KEY (canary_version_id) REFERENCES pawl.agent_versions(id);


ALTER TABLE ONLY pawl.agents
    ADD CONSTRAINT agents_environment_fkey FOREIGN KEY (environment) REFERENCES pawl.environments(name);


ALTER TABLE ONLY pawl.api_keys
    ADD CONSTRAINT api_keys_environment_fkey FOREIGN KEY (environment) REFERENCES pawl.environments(name);


ALTER TABLE ONLY pawl.approvals
    ADD CONSTRAINT approvals_run_fkey FOREIGN KEY (run_id) REFERENCES pawl.agent_runs(id) ON DELETE CASCADE;


ALTER TABLE ONLY pawl.current_snapshots
    ADD CONSTRAINT current_snapshots_digest_fkey FOREIGN KEY (digest) REFERENCES pawl.snapshots(digest);


ALTER TABLE ONLY pawl.current_snapshots
    ADD CONSTRAINT current_snapshots_environment_fkey FOREIGN KEY (environment) REFERENCES pawl.environments(name);


ALTER TABLE ONLY pawl.firings
    ADD CONSTRAINT firings_run_fkey FOREIGN KEY (run_id) REFERENCES pawl.agent_runs(id) ON DELETE SET NULL;


ALTER TABLE ONLY pawl.firings
    ADD CONSTRAINT firings_trigger_fkey FOREIGN KEY (trigger_id) REFERENCES pawl.triggers(id) ON DELETE CASCADE;


ALTER TABLE ONLY pawl.notifications
    ADD CONSTRAINT notifications_notifier_fkey FOREIGN KEY (notifier_id) REFERENCES pawl.notifiers(id) ON DELETE CASCADE;


ALTER TABLE ONLY pawl.notifiers
    ADD CONSTRAINT notifiers_environment_fkey FOREIGN KEY (environment) REFERENCES pawl.environments(name);


ALTER TABLE ONLY pawl.revocations
    ADD CONSTRAINT revocations_environment_fkey FOREIGN KEY (environment) REFERENCES pawl.environments(name);


ALTER TABLE ONLY pawl.run_bindings
    ADD CONSTRAINT run_bindings_agent_fkey FOREIGN KEY (agent_id) REFERENCES pawl.agents(id);


ALTER TABLE ONLY pawl.run_bindings
    ADD CONSTRAINT run_bindings_run_fkey FOREIGN KEY (run_id) REFERENCES pawl.agent_runs(id) ON DELETE CASCADE;


ALTER TABLE ONLY pawl.run_bindings
    ADD CONSTRAINT run_bindings_version_fkey FOREIGN KEY (version_id) REFERENCES pawl.agent_versions(id);


ALTER TABLE ONLY pawl.run_journal
    ADD CONSTRAINT run_journal_run_fkey FOREIGN KEY (run_id) REFERENCES pawl.agent_runs(id) ON DELETE CASCADE;


ALTER TABLE ONLY pawl.run_logs
    ADD CONSTRAINT run_logs_run_fkey FOREIGN KEY (run_id) REFERENCES pawl.agent_runs(id) ON DELETE CASCADE;


ALTER TABLE ONLY pawl.secrets
    ADD CONSTRAINT secrets_environment_fkey FOREIGN KEY (environment) REFERENCES pawl.environments(name);


ALTER TABLE ONLY pawl.snapshots
    ADD CONSTRAINT snapshots_environment_fkey FOREIGN KEY (environment) REFERENCES pawl.environments(name);


ALTER TABLE ONLY pawl.snapshots
    ADD CONSTRAINT snapshots_graph_fkey FOREIGN KEY (graph_digest) REFERENCES pawl.artifacts(digest);


ALTER TABLE ONLY pawl.snapshots
    ADD CONSTRAINT snapshots_manifest_fkey FOREIGN KEY (manifest_digest) REFERENCES pawl.artifacts(digest);


ALTER TABLE ONLY pawl.snapshots
    ADD CONSTRAINT snapshots_schema_bundle_fkey FOREIGN KEY (schema_bundle_digest) REFERENCES pawl.artifacts(digest);


ALTER TABLE ONLY pawl.triggers
    ADD CONSTRAINT triggers_environment_fkey FOREIGN KEY (environment) REFERENCES pawl.environments(name);


ALTER TABLE pawl_queue._private_job_queues ENABLE ROW LEVEL SECURITY;

ALTER TABLE pawl_queue._private_jobs ENABLE ROW LEVEL SECURITY;

ALTER TABLE pawl_queue._private_known_crontabs ENABLE ROW LEVEL SECURITY;

ALTER TABLE pawl_queue._private_tasks ENABLE ROW LEVEL SECURITY;

