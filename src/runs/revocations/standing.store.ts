import { computed, prepared, type Sql } from '../../platform/database/index.js';
import type { RunRow } from '../run.entity.js';
import { REVOKED_TARGETS } from './revocation.store.js';

/** What can change for a run while it is at work. Neither part is ever taken back. */
export interface Standing extends Pick<RunRow, 'cancelRequested'> {
  /** The targets of the revocations that bind it. */
  revoked: string[];
}

/** Of the row named `run`. */
export const STANDING_COLUMNS = `run.cancel_requested, ${REVOKED_TARGETS} as revoked`;

export const STANDING = computed<Standing>('cancelRequested', 'revoked');

const READ = prepared(
  `select ${STANDING_COLUMNS} from pawl.agent_runs as run where id = :id and attempt = :attempt`,
  STANDING,
);

/** Null once a later attempt has begun. */
export function readStanding(sql: Sql, run: Pick<RunRow, 'id' | 'attempt'>): Promise<Standing | null> {
  return sql.row(READ, run);
}
