import { computed, statement } from '../../platform/database/index.js';

export const HOLD_BODY = statement(
  'insert into pawl.journal_blobs (run_id, digest) values (:runId, :digest) on conflict do nothing',
);

/** Those of the digests that no run holds. */
export const READ_UNHELD_BODIES = statement(
  `select digest from unnest(:digests::text[]) as given (digest)
   where not exists (select from pawl.journal_blobs as held where held.digest = given.digest)`,
  computed<{ digest: string }>('digest'),
);
