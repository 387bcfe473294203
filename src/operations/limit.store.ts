import { computed, statement } from '../platform/database/index.js';
import { WHOLE_TENANT } from '../platform/queue/index.js';
import type { ConcurrencyLimit } from './limit.graphql.js';

/** Sorts before every name. */
export const ENVIRONMENT_CURSOR = '*';

export const LIST_LIMITS = statement(
  `select name as agent, max as max_runs
   from pawl.concurrency_limits left join pawl.agents on id = nullif(owner, '${WHOLE_TENANT}')::uuid
   where lane = :lane and tenant = :environment and (owner = '${WHOLE_TENANT}' or name is not null)
     and coalesce(name, '${ENVIRONMENT_CURSOR}') collate "C" > :after
   order by name collate "C" nulls first limit :limit`,
  computed<ConcurrencyLimit>('agent', 'maxRuns'),
);
