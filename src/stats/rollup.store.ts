import { columnsOf, computed, statement, type Statement } from '../platform/database/index.js';
import { COUNTS_OF_ENDING } from './counts.js';
import { RunRollup } from './rollup.entity.js';

export enum Interval {
  MINUTE = 'MINUTE',
  HOUR = 'HOUR',
  DAY = 'DAY',
}

/** How many periods of each length are kept. */
export const MAX_PERIODS = 200;
export const FOLD_BATCH = 10_000;

/** The subjects that run ending `e` counts for. */
const SUBJECTS = {
  environment: `'environment:' || e.environment`,
  agent: 'e.agent_id::text',
  version: 'e.version_id::text',
  workflow: `'workflow:' || e.environment || ':' || e.workflow`,
};

export type Subject = keyof typeof SUBJECTS;

/** Each subject has one rollup for each period, and a version also has one for all time. */
export type Series = { of: 'version'; span: 'ALL' } | { of: Subject; span: Interval };

const EVERY_SERIES: Series[] = [
  { of: 'version', span: 'ALL' },
  ...Object.values(Interval).flatMap((span): Series[] =>
    (Object.keys(SUBJECTS) as Subject[]).map((of) => ({ of, span })),
  ),
];

const IS_KEPT = `case when span = 'ALL' then true else starts_at > now() - ('${MAX_PERIODS + 1} ' || span)::interval end`;

/** The endings in `source`, summed into the shape of rollups. */
function rollupsOf(source: string, series: Series[], condition: string): string {
  const places = series.map(({ of, span }) => {
    const start = span === 'ALL' ? `timestamptz 'epoch'` : `date_trunc('${span}', e.ended_at, 'UTC')`;
    // The runs of a workflow's steps add their cost to it, and nothing else.
    return `(${SUBJECTS[of]}, '${span}', ${start}, ${of === 'workflow' ? 'e.agent_id is null' : 'true'})`;
  });
  return `
    select subject, span, starts_at, jsonb_object_agg(key, total) as counts from (
      select subject, span, starts_at, key, sum(value) as total
      from ${source} e, lateral (values ${places.join(', ')}) as place (subject, span, starts_at, is_own),
           lateral (values ${COUNTS_OF_ENDING}) as counter (key, value)
      where key is not null and (is_own or key = 'cost') and ${condition} group by 1, 2, 3, 4) as totals
    group by 1, 2, 3`;
}

/** An ending leaves its table and joins the rollups in one statement, so every reader counts it exactly once. */
export const FOLD = statement(
  `
  with taken as (
    delete from pawl.run_endings
    where (select pg_try_advisory_xact_lock(hashtext('pawl.rollups')))
      and ctid = any(array(select ctid from pawl.run_endings limit ${FOLD_BATCH}))
    returning *
  ), folded as (
    insert into pawl.run_rollups as rollup ${rollupsOf('taken', EVERY_SERIES, `subject is not null and ${IS_KEPT}`)}
    on conflict on constraint run_rollups_pkey do update set counts = rollup.counts || (
      select jsonb_object_agg(key, value::numeric + coalesce((rollup.counts -> key)::numeric, 0))
      from jsonb_each(excluded.counts)))
  select count(*)::int as taken from taken`,
  computed<{ taken: number }>('taken'),
);

export const SHRINK_ENDINGS = statement('vacuum (skip_locked) pawl.run_endings');
export const DROP_OLD_PERIODS = statement(`delete from pawl.run_rollups where not ${IS_KEPT}`);

/** A period can come twice: once from its rollup, and once from the endings that are not folded yet. */
export function readRollups(series: Series): Statement<RunRollup> {
  const wanted = `subject = any(:subjects) and span = '${series.span}' and starts_at >= :since`;
  return statement(
    `select subject, span, starts_at, counts from pawl.run_rollups where ${wanted}
     union all ${rollupsOf('pawl.run_endings', [series], wanted)}`,
    columnsOf(RunRollup),
  );
}
