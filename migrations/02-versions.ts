import { sqlMigration } from './sql-migration.js';

/** Each agent's code becomes a legacy v1, which has no image. */
export default sqlMigration('Versions1798848000002', {
  up: `
    create table if not exists pawl.file_contents (
      digest text constraint file_contents_pkey primary key,
      content bytea not null
    );

    create table if not exists pawl.agent_versions (
      id uuid constraint agent_versions_pkey primary key,
      agent_id uuid not null constraint agent_versions_agent_fkey references pawl.agents,
      version_no int not null,
      state text not null constraint agent_versions_state_check check (state in ('BUILDING', 'BUILT', 'FAILED')),
      legacy boolean not null default false,
      files jsonb not null,
      intent jsonb not null default '{}',
      params_schema json,
      requirements_digest text,
      lock json,
      image_ref text,
      failure json,
      build_log text not null default '',
      note text,
      created_by text not null,
      created_at timestamptz not null default now(),
      finished_at timestamptz,
      activated_at timestamptz,
      constraint agent_versions_number_key unique (agent_id, version_no)
    );
    create index if not exists agent_versions_building_idx on pawl.agent_versions (agent_id) where state = 'BUILDING';
    create index if not exists agent_versions_lock_idx on pawl.agent_versions (agent_id, requirements_digest, version_no)
      where requirements_digest is not null;

    alter table pawl.agents
      add column if not exists active_version_id uuid constraint agents_active_version_fkey references pawl.agent_versions,
      add column if not exists last_version_no int not null default 0,
      add column if not exists high_water_mark int not null default 0
        constraint agents_mark_check check (high_water_mark <= last_version_no);

    with single_files as (
      select *, convert_to(code, 'UTF8') as content, encode(sha256(convert_to(code, 'UTF8')), 'hex') as digest
      from pawl.agents where code is not null and last_version_no = 0
    ), contents as (
      insert into pawl.file_contents select digest, content from single_files on conflict do nothing
    ), backfilled as (
      insert into pawl.agent_versions
        (id, agent_id, version_no, state, legacy, files, params_schema, created_by, finished_at, activated_at)
      select gen_random_uuid(), id, 1, 'BUILT', true,
             jsonb_build_object(case runtime when 'PYTHON' then 'agent.py' else 'agent.ts' end, digest),
             params_schema, 'pawl', now(), now()
      from single_files returning id, agent_id
    )
    update pawl.agents set active_version_id = backfilled.id, last_version_no = 1, high_water_mark = 1
    from backfilled where agents.id = backfilled.agent_id;`,
  down: `
    alter table pawl.agents
      drop column if exists active_version_id,
      drop column if exists high_water_mark,
      drop column if exists last_version_no;
    drop table if exists pawl.agent_versions, pawl.file_contents;`,
});
