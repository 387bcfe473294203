// Which runs a rehearsal plays.
import { columnsOf, computed, statement, type Sql } from '../platform/database/index.js';
import { RunRow, RunStatus } from '../runs/index.js';

export const MAX_PINNED = 20;
const STAGE_RUNS = 5;
const CONSIDERED = 50;
/** Of a long journal, only the start is read for its shape. */
const SHAPE_ENTRIES = 200;

const ID = columnsOf(RunRow, 'id');

// The serving version's runs come first, since its calls are those that an edit of it will make.
// The details are matched as text, because PostgreSQL's JSON operators refuse one that holds a NUL.
const READ_SHAPES = statement(
  `select id, md5(params::text) as params, (
     select md5(coalesce(string_agg(distinct concat(type, substring(detail::text from '"uses": ?"([^"]*)"'),
       substring(detail::text from '"status": ?([0-9])')), ','), ''))
     from pawl.run_journal where run_id = run.id and position <= ${SHAPE_ENTRIES}) as shape
   from (select id, version_id, params from pawl.agent_runs where agent_id = :agentId and status = 'SUCCEEDED' and not pinned and not local
         order by agent_id desc, id desc limit ${CONSIDERED}) as run
   order by version_id = (select active_version_id from pawl.agents where id = :agentId) desc nulls last, id desc`,
  computed<{ id: string; params: string; shape: string }>('id', 'params', 'shape'),
);

const READ_PINNED = statement(
  'select id from pawl.agent_runs where agent_id = :agentId and pinned order by id desc',
  ID,
);

const READ_LATEST = statement(
  `select id from pawl.agent_runs
   where agent_id = :agentId and status = :status and not local and (:since::timestamptz is null or created_at >= :since)
   order by agent_id desc, id desc limit :count`,
  ID,
);

const readPinned = async (sql: Sql, agentId: string): Promise<string[]> =>
  (await sql.rows(READ_PINNED, { agentId })).map(({ id }) => id);

/** Until the transaction ends, nobody else can pin a run of this agent. */
export async function lockPinned(tx: Sql, agentId: string): Promise<string[]> {
  await tx.execute(`select pg_advisory_xact_lock(hashtextextended('pins:' || :agentId, 0))`, { agentId });
  return readPinned(tx, agentId);
}

/** A few recent successes, the newest of each kind of journal first and then those with other params, and the pinned runs. */
export async function chooseUsual(sql: Sql, agentId: string): Promise<string[]> {
  const [runs, pinned] = await Promise.all([sql.rows(READ_SHAPES, { agentId }), readPinned(sql, agentId)]);
  const firstOfEach = (keyOf: (run: (typeof runs)[number]) => string): string[] =>
    runs.filter((run) => runs.find((each) => keyOf(each) === keyOf(run)) === run).map(({ id }) => id);
  const varied = new Set([
    ...firstOfEach(({ shape }) => shape),
    ...firstOfEach(({ shape, params }) => shape + params),
    // With equal params, as on a schedule, runs still differ in what they were answered.
    ...runs.map(({ id }) => id),
  ]);
  return [...[...varied].slice(0, STAGE_RUNS), ...pinned];
}

export async function chooseLatest(
  sql: Sql,
  agentId: string,
  filter: { count: number; status?: RunStatus | null; since?: Date | null },
): Promise<string[]> {
  const { count, status, since = null } = filter;
  const runs = await sql.rows(READ_LATEST, { agentId, count, since, status: status ?? RunStatus.SUCCEEDED });
  return runs.map(({ id }) => id);
}
