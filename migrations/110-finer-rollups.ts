import { sqlMigration } from './sql-migration.js';

const noting = (column: string, value: string): string => `
  create or replace function pawl.note_run_ending() returns trigger language plpgsql as $$
  begin
    insert into pawl.run_endings (run_id, environment, agent_id, version_id, status, ended_at, duration_ms, cost_usd${column})
    values (new.id, new.environment, new.agent_id, new.version_id, new.status, new.finished_at,
      extract(epoch from new.finished_at - new.started_at) * 1000 - new.suspended_ms, new.cost_usd${value})
    on conflict do nothing;
    return null;
  end $$;`;

/** Versions and workflows get rollups by period, which begin with the runs that are still kept. */
export default sqlMigration('FinerRollups1798848000110', {
  up: `
    alter table pawl.run_endings add column if not exists workflow text;
    ${noting(', workflow', ', new.workflow')}
    update pawl.run_endings set workflow = run.workflow from pawl.agent_runs run
    where run.id = run_id and run.workflow is not null;

    insert into pawl.run_rollups
    select subject, span, starts_at, jsonb_object_agg(key, total) from (
      select subject, span, date_trunc(span, finished_at, 'UTC') as starts_at, key, sum(value) as total
      from pawl.agent_runs run,
        lateral (values (version_id::text, true), ('workflow:' || environment || ':' || workflow, agent_id is null))
          as owner (subject, is_own),
        unnest('{MINUTE,HOUR,DAY}'::text[]) as span,
        lateral (values (status, 1), ('cost', cost_usd), (
          case when status <> 'CANCELLED' and started_at is not null then
            round(ln(greatest(extract(epoch from finished_at - started_at) * 1000 - suspended_ms, 1)) / ln(1.04))::text
          end, 1)) as counter (key, value)
      where finished_at > now() - ('201 ' || span)::interval and subject is not null and key is not null
        and (is_own or key = 'cost') and not exists (select from pawl.run_endings where run_id = run.id)
      group by 1, 2, 3, 4) as totals
    group by 1, 2, 3 on conflict do nothing;`,
  down: `
    ${noting('', '')}
    alter table pawl.run_endings drop column if exists workflow;
    delete from pawl.run_rollups
    where span <> 'ALL' and (subject like 'workflow:%' or subject in (select id::text from pawl.agent_versions));`,
});
