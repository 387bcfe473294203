import { columnsOf, statement } from '../../platform/database/index.js';
import { Receipt } from './receipt.entity.js';

export const DROP_EXPIRED_RECEIPTS = statement(
  `delete from pawl.receipts
   where hash in (select hash from pawl.receipts where expires_at < now() for update skip locked)`,
);

/** Yields the first request's row, whose id is `:id` only for that request. */
export const CLAIM_RECEIPT = statement(
  `insert into pawl.receipts (hash, id, request_hash, expires_at)
   values (:hash, :id, :requestHash, now() + interval '1 day')
   on conflict (hash) do update set hash = excluded.hash
   returning id, request_hash, sealed_answer`,
  columnsOf(Receipt, 'id', 'requestHash', 'sealedAnswer'),
);
