import { prepared, type Sql } from '../../platform/index.js';
import type { RunRow } from '../run.entity.js';

/** What can change for a run while it is at work. Neither part is ever taken back. */
export interface Standing extends Pick<RunRow, 'cancelRequested'> {
  /** The targets of the revocations that bind it. */
  revoked: string[];
}

/** Of the row named `run`. A step's run is bound by revocations from the start of its workflow's. */
export const STANDING_COLUMNS = `run.cancel_requested, array(
  select target from pawl.revocations where environment = run.environment
    and lifted_at > coalesce((select created_at from pawl.agent_runs where id = run.parent_id), run.created_at)
  ) as revoked`;

const READ = prepared(
  `select ${STANDING_COLUMNS} from pawl.agent_runs as run where id = $1 and attempt = $2`,
);

/** Null once a later attempt has begun. */
export function readStanding(
  sql: Sql,
  { id, attempt }: Pick<RunRow, 'id' | 'attempt'>,
): Promise<Standing | null> {
  return sql.row<Standing>(READ, [id, attempt]);
}
