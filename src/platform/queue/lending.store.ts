// A job that is held can stop counting against its owner's limits for a while. Its row in `turns` then has no owner.
import type { Sql } from '../database/database.js';
import { notify } from '../database/signals.js';
import { columnsOf, prepared } from '../database/statement.js';
import type { Line } from './backlog.store.js';
import { Turn } from './turn.entity.js';

const DISOWN = prepared('update pawl.turns set tenant = null, owner = null where job_id = :jobId');
const ADVANCE = prepared('select pawl.advance(:lane, :tenant, :owner)');
const RETURN = prepared(
  `with returned as (
     update pawl.turns lent set tenant = own.tenant, owner = own.owner from pawl.turns own
     where own.job_id = :jobId and own.owner is not null and lent.job_id = :lentJobId and lent.owner is null returning 1)
   update pawl.turns set tenant = null, owner = null where job_id = :jobId and exists (select from returned)
   returning ${notify(':signal')}`,
);
const FIND_OWNED = prepared(
  'select job_id from pawl.turns where job_id = :jobId and owner is not null',
  columnsOf(Turn, 'jobId'),
);

/** Sent when a job has its turn again. */
export const turnSignal = (jobId: string): string => `turn:${jobId}`;

export async function lendTurn(tx: Sql, jobId: string, line: Line): Promise<void> {
  await tx.execute(DISOWN, { jobId });
  await tx.execute(ADVANCE, line);
}

/** Gives one job's turn to another that has lent its own. If that one is over, the turn stays where it is. */
export async function returnTurn(sql: Sql, jobId: string, lentJobId: string): Promise<void> {
  await sql.execute(RETURN, { jobId, lentJobId, signal: turnSignal(lentJobId) });
}

export const hasTurn = (sql: Sql, jobId: string): Promise<object | null> => sql.row(FIND_OWNED, { jobId });
