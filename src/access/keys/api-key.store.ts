import { columnsOf, prepared, statement } from '../../platform/database/index.js';
import { ApiKey } from './api-key.entity.js';

const HOLDER = columnsOf(ApiKey, 'id', 'environment', 'name', 'scopes', 'agents', 'workflows');

export const FIND_LIVE_KEY = prepared(
  `select ${HOLDER} from pawl.api_keys where hash = :hash and revoked_at is null`,
  HOLDER,
);

/** Revoking a key again keeps the time of the first. */
export const REVOKE_KEY = statement(
  'update pawl.api_keys set revoked_at = coalesce(revoked_at, now()) where id = :id returning *',
  columnsOf(ApiKey),
);
