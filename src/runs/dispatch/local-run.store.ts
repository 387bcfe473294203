import { statement } from '../../platform/database/index.js';
import { SUMMARY } from '../run.store.js';

export const RENEW_HOLD = statement(
  'update pawl.agent_runs set held_until = now() + make_interval(secs => :seconds) where id = :id and finished_at is null',
);

/** One that is parked has done its own work, and ends with its children. */
export const READ_LAPSED = statement(
  `select ${SUMMARY} from pawl.agent_runs where held_until < now() and finished_at is null and parked_at is null`,
  SUMMARY,
);
