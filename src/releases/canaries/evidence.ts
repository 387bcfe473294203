import type { Sql } from '../../platform/index.js';
import type { Tally } from './fisher.js';
import type { Outcome } from './rule.js';

/** The most runs of each version that a verdict rests on: the candidate's first, and the active version's latest. */
export const MAX_SAMPLE = 2000;

/** Not the platform's faults, and not a person's rejection. */
const FAULTS_OF_THE_AGENT =
  'AGENT_ERROR|TIMEOUT|OUT_OF_MEMORY|OUTPUT_INVALID|BUDGET_EXCEEDED|REPLAY_DIVERGED';

// Matched as text, because PostgreSQL's JSON operators refuse an error whose message holds a NUL.
const COUNTS = `(status = 'SUCCEEDED' or status = 'FAILED' and error::text ~ '"code": ?"(${FAULTS_OF_THE_AGENT})"')`;

export async function readOutcomes(sql: Sql, candidateId: string): Promise<Outcome[]> {
  const { outcomes } = await sql.one<{ outcomes: Outcome[] }>(
    `select array(
       select case when finished_at is null then 'PENDING' else status end from pawl.agent_runs
       where version_id = $1 and canary and (finished_at is null or ${COUNTS})
       order by id limit ${MAX_SAMPLE}) as outcomes`,
    [candidateId],
  );
  return outcomes;
}

export function readBaseline(sql: Sql, versionId: string): Promise<Tally> {
  return sql.one<Tally>(
    `select count(*)::int as runs, count(*) filter (where status = 'FAILED')::int as failures
     from (select status from pawl.agent_runs where version_id = $1 and ${COUNTS}
           order by version_id desc, id desc limit ${MAX_SAMPLE}) as latest`,
    [versionId],
  );
}
