import { computed, statement } from '../../platform/database/index.js';
import { MIB } from '../../platform/index.js';

/** Past these, only the latest are read, so that a plan stays quick. */
export const MAX_RUNS = 20_000;
export const MAX_ENTRIES = 100_000;
/** So many calls are judged whole, with their arguments and headers. Each kind of call has its turn. */
const MAX_WHOLE = { calls: 5000, bytes: 16 * MIB, bytesEach: MIB };

/** The calls of one name by one caller. */
export interface CallGroup<Body = Buffer> {
  agent: string | null;
  workflow: string | null;
  /** A workflow's step, if it made them itself. */
  step: string | null;
  uses: string;
  calls: number;
  /** Of the latest: their journal entries' details and arguments, as JSON. */
  details: string[];
  bodies: Body[];
  /** Of all groups together. */
  runs: number;
  entries: number;
}

/** In base64. For one that is only a difference, the entry from which the whole can be read. */
export type StoredBody = string | { runId: string; position: number };

const IS_SMALL = `size <= ${MAX_WHOLE.bytesEach}`;
const FITS = `${IS_SMALL} and bytes <= ${MAX_WHOLE.bytes}`;

// The details are matched as text, because PostgreSQL's JSON operators refuse one that holds a NUL.
// The lists are JSON, because the driver reads an array one character at a time.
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
   ), ranked as materialized (
     select *, count(*) over kind as calls, row_number() over (kind order by id desc, position desc) as turn
     from calls where uses not like 'sdk.%' window kind as (partition by agent_id, workflow, step, uses)
   ), whole as (
     select call.*, entry.detail::text, entry.body, entry.size, is_abridged,
       sum(size) filter (where ${IS_SMALL}) over (order by turn, id, position) as bytes
     from (select * from ranked order by turn limit ${MAX_WHOLE.calls}) as call, lateral (
       select detail, body, abridgement is not null as is_abridged, coalesce((abridgement ->> 'bytes')::int, length(body)) as size
       from pawl.run_journal where run_id = call.id and position = call.position offset 0) as entry
   )
   select (select name from pawl.agents where id = agent_id) as agent, workflow, step, uses, calls::int,
     coalesce(json_agg(detail) filter (where ${FITS}), '[]') as details,
     coalesce(json_agg(case when is_abridged then json_build_object('runId', id, 'position', position)
       else to_json(encode(body, 'base64')) end) filter (where ${FITS}), '[]') as bodies,
     (select count(*)::int from recent) as runs, (select count(*)::int from entries) as entries
   from whole group by agent_id, workflow, step, uses, calls order by calls desc, uses`,
  computed<CallGroup<StoredBody>>(
    'agent',
    'workflow',
    'step',
    'uses',
    'calls',
    'details',
    'bodies',
    'runs',
    'entries',
  ),
);
