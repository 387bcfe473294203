import { columnsOf, computed, prepared, statement } from '../../platform/database/index.js';
import { SecretRow, TOKENS_PREFIX } from './secret.entity.js';

const SEALED = columnsOf(SecretRow, 'environment', 'name', 'sealed');

export const READ_SEALED = prepared(
  `select ${SEALED} from pawl.secrets where environment = :environment and name = any(:names)`,
  SEALED,
);

export const FIND_MISSING = statement(
  `select unnest(:names::text[]) as name
   except select name from pawl.secrets where environment = :environment order by name`,
  columnsOf(SecretRow, 'name'),
);

export const LIST_KEYS_IN_USE = statement(
  `select distinct split_part(sealed, '.', 1) as id from pawl.secrets`,
  computed<{ id: string }>('id'),
);

export const LOCK_UNDER_OTHER_KEYS = statement(
  `select ${SEALED} from pawl.secrets where not starts_with(sealed, :keyId || '.')
   order by environment, name for update`,
  SEALED,
);

export const RESEAL = statement(
  `update pawl.secrets set sealed = fresh.sealed
   from json_to_recordset(:resealed) as fresh (environment text, name text, sealed text)
   where (secrets.environment, secrets.name) = (fresh.environment, fresh.name)`,
);

/** There may be no row to lock yet. */
export const LOCK_NAME = statement(
  `select pg_advisory_xact_lock(hashtextextended(:context, 0)), clock_timestamp() as now`,
  computed<{ now: Date }>('now'),
);

export const FORGET_TOKENS_UNDER_KEYS = statement(
  `delete from pawl.secrets where starts_with(name, '${TOKENS_PREFIX}') and split_part(sealed, '.', 1) = any(:ids)`,
);
