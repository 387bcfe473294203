import { Any } from 'typeorm';
import type { Database, Sql } from '../database/database.js';
import { columnsOf, prepared, statement } from '../database/statement.js';
import { BlobRecord } from './blob-record.entity.js';

const CLAIM_TIME = columnsOf(BlobRecord, 'digest', 'claimedAt');

/** It does not wait for the disk: the commit that goes on to name the blob flushes this too. */
const CLAIM = prepared(
  `insert into pawl.blobs as known (digest, kinds) values (:digest, array[:kind])
   on conflict (digest) do update set kinds = array_remove(known.kinds, :kind) || excluded.kinds, claimed_at = now()
   returning set_config('synchronous_commit', 'off', true)`,
);

/** The blobs that are of these kinds and no other. */
export const READ_BLOBS = statement(`select ${CLAIM_TIME} from pawl.blobs where kinds <@ :kinds`, CLAIM_TIME);

/** The same among some digests. Nobody can claim them until the transaction ends. */
export const LOCK_BLOBS = statement(
  `select ${CLAIM_TIME} from pawl.blobs where kinds <@ :kinds and digest = any(:digests) order by digest for update`,
  CLAIM_TIME,
);

/** Call it before storing or trusting the blob. It waits for a removal that has begun. */
export async function claimBlob(database: Database, kind: string, digest: string): Promise<void> {
  await database.execute(CLAIM, { kind, digest });
}

/** For blobs that were removed under `LOCK_BLOBS`. */
export async function forgetBlobs(tx: Sql, digests: string[]): Promise<void> {
  await tx.repository(BlobRecord).delete({ digest: Any(digests) });
}
