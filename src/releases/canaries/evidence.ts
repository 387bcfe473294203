import type { Sql } from '../../platform/database/index.js';
import { READ_CANARY_OUTCOMES, TALLY_LATEST_RUNS } from '../../runs/index.js';
import type { Tally } from './fisher.js';
import type { Outcome } from './rule.js';

/** The most runs of each version that a verdict rests on: the candidate's first, and the active version's latest. */
export const MAX_SAMPLE = 2000;

export async function readOutcomes(sql: Sql, versionId: string): Promise<Outcome[]> {
  return (await sql.one(READ_CANARY_OUTCOMES, { versionId, limit: MAX_SAMPLE })).outcomes;
}

export function readBaseline(sql: Sql, versionId: string): Promise<Tally> {
  return sql.one(TALLY_LATEST_RUNS, { versionId, limit: MAX_SAMPLE });
}
