// What statistics, canaries and retention ask about many runs at once.
import { Any, IsNull, Not } from 'typeorm';
import { columnsOf, computed, statement, type Sql, type Statement } from '../platform/database/index.js';
import { RunRow } from './run.entity.js';

/** Whether version `v` of agent `a` gets new runs, or an unfinished run or workflow is bound to it. */
export const IN_USE = `(
  (v.id in (a.active_version_id, a.canary_version_id)) is true
  or v.id in (select version_id from pawl.agent_runs where finished_at is null and version_id is not null)
  or v.id in (select version_id from pawl.run_bindings where version_id is not null))`;

export const READ_VERSIONS_IN_USE = statement(
  `select v.id from pawl.agent_versions v join pawl.agents a on a.id = v.agent_id where v.id = any(:ids) and ${IN_USE}`,
  computed<{ id: string }>('id'),
);

/** The locks that unfinished runs and workflows have pinned. */
export const PINNED_LOCKS = `
  select requirements -> 'lock' from pawl.agent_runs where finished_at is null
  union select requirements -> 'lock' from pawl.run_bindings`;

type Unfinished = Record<'queued' | 'running' | 'suspended', number> & { id: string };

const countUnfinished = (subject: string, agentIds: string): Statement<Unfinished> =>
  statement(
    `select ${subject} as id, count(*) filter (where status = 'QUEUED')::int as queued,
            count(*) filter (where status = 'RUNNING')::int as running,
            count(*) filter (where status = 'SUSPENDED')::int as suspended
     from pawl.agent_runs where finished_at is null and not local and agent_id = any(${agentIds}) group by 1`,
    computed<Unfinished>('id', 'queued', 'running', 'suspended'),
  );

export const COUNT_UNFINISHED = {
  agent: countUnfinished('agent_id', ':ids'),
  version: countUnfinished(
    'version_id',
    'array(select agent_id from pawl.agent_versions where id = any(:ids))',
  ),
};

/** Not the platform's faults, and not a person's rejection. */
const FAULTS_OF_THE_AGENT =
  'AGENT_ERROR|TIMEOUT|OUT_OF_MEMORY|OUTPUT_INVALID|BUDGET_EXCEEDED|REPLAY_DIVERGED';

// Matched as text, because PostgreSQL's JSON operators refuse an error whose message holds a NUL.
const TELLS_OF_THE_CODE = `(status = 'SUCCEEDED' or status = 'FAILED' and error::text ~ '"code": ?"(${FAULTS_OF_THE_AGENT})"')`;

/** It failed after reading what a candidate had written to state. */
const BLAMES_A_CANDIDATE = `(read_candidate_id is not null and status = 'FAILED')`;

/** How the first runs went that a canary sent to a version, with the other versions' runs that it made fail. */
export const READ_CANARY_OUTCOMES = statement(
  `select array(
     select case when finished_at is null then 'PENDING' else status end from pawl.agent_runs
     where (version_id = :versionId and canary or read_candidate_id = :versionId and ${BLAMES_A_CANDIDATE})
       and (finished_at is null or ${TELLS_OF_THE_CODE})
     order by id limit :limit) as outcomes`,
  computed<{ outcomes: ('SUCCEEDED' | 'FAILED' | 'PENDING')[] }>('outcomes'),
);

/** The candidate that a run's ending tells of, if any. */
export const READ_JUDGED_VERSION = statement(
  'select case when canary then version_id else read_candidate_id end as id from pawl.agent_runs where id = :runId',
  computed<{ id: string | null }>('id'),
);

export const TALLY_LATEST_RUNS = statement(
  `select count(*)::int as runs, count(*) filter (where status = 'FAILED')::int as failures
   from (select status from pawl.agent_runs where version_id = :versionId and not local and ${TELLS_OF_THE_CODE} and not ${BLAMES_A_CANDIDATE}
         order by version_id desc, id desc limit :limit) as latest`,
  computed<{ runs: number; failures: number }>('runs', 'failures'),
);

/** Children go with their parent, and never before it. A pinned run keeps its whole family. */
const EXPIRED = `
  select id from pawl.agent_runs
  where :keepRunDays > 0 and parent_id is null and finished_at < now() - make_interval(days => :keepRunDays)
    and id not in (select coalesce(lineage[1], id) from pawl.agent_runs where pinned)`;

export const READ_EXPIRED_RUNS = statement(
  `${EXPIRED} and id > :after order by id limit :limit`,
  columnsOf(RunRow, 'id'),
);

/** The snapshots of the runs that are kept, given `:keepRunDays`. */
export const SNAPSHOTS_OF_KEPT_RUNS = `
  select distinct snapshot_digest from pawl.agent_runs run
  where not exists (select from (${EXPIRED}) expired where expired.id = coalesce(run.lineage[1], run.id))`;

/** With their steps, logs and journals. Returns how many there were. */
export async function removeRuns(sql: Sql, ids: string[]): Promise<number> {
  return (await sql.repository(RunRow).delete({ id: Any(ids) })).affected ?? 0;
}

/** False if the run is gone. */
export async function setPinned(sql: Sql, id: string, pinned: boolean): Promise<boolean> {
  return (await sql.repository(RunRow).update({ id }, { pinned })).affected === 1;
}

/** Lets the runs that an agent made for another run outlive it, so that their parents' records stay whole. */
export async function detachSteps(tx: Sql, agentId: string): Promise<void> {
  await tx
    .repository(RunRow)
    .update({ agentId, parentId: Not(IsNull()) }, { agentId: null, versionId: null });
}
