import { computed, statement } from '../../platform/database/index.js';

/** Past these, only the latest are read, so that a plan stays quick. */
export const MAX_RUNS = 20_000;
export const MAX_ENTRIES = 100_000;
/** Of each kind of call, the arguments of so many are checked. */
export const SAMPLES = 50;
const MAX_ARGUMENT_BYTES = 16_384;

/** The calls of one name by one caller. */
export interface CallGroup {
  agent: string | null;
  workflow: string | null;
  /** A workflow's step, if it made them itself. */
  step: string | null;
  uses: string;
  calls: number;
  /** The arguments of the latest, as JSON. */
  samples: Buffer[];
  /** Of all groups together. */
  runs: number;
  entries: number;
}

// The details are matched as text, because PostgreSQL's JSON operators refuse one that holds a NUL.
export const READ_CALL_GROUPS = statement(
  `with recent as (
     select id, agent_id, workflow from pawl.agent_runs
     where environment = :environment and id >= :firstId and not local order by id desc limit ${MAX_RUNS}
   ), entries as materialized (
     select run.*, entry.* from recent as run, lateral (
       select position, type, detail from pawl.run_journal where run_id = run.id offset 0) as entry
     limit ${MAX_ENTRIES}
   ), calls as (
     select id, position, agent_id, workflow,
       case when agent_id is null then split_part(split_part(split_part(detail::text, '"step":', 2), '"', 2), '/', 1) end as step,
       split_part(split_part(detail::text, '"uses":', 2), '"', 2) as uses
     from entries where type = 'CALL'
   ), groups as (
     select agent_id, workflow, step, uses, count(*)::int as calls,
       (array_agg(id))[1 : ${SAMPLES}] as ids, (array_agg(position))[1 : ${SAMPLES}] as positions
     from calls where uses not like 'sdk.%' group by 1, 2, 3, 4 order by 5 desc limit 1000)
   select (select name from pawl.agents where id = agent_id) as agent, workflow, step, uses, calls,
     array(select body from unnest(ids, positions) as sample (run_id, position) join pawl.run_journal using (run_id, position)
           where uses like 'tool.%' and length(body) <= ${MAX_ARGUMENT_BYTES}) as samples,
     (select count(*)::int from recent) as runs, (select count(*)::int from entries) as entries
   from groups order by calls desc, uses`,
  computed<CallGroup>('agent', 'workflow', 'step', 'uses', 'calls', 'samples', 'runs', 'entries'),
);
