import { columnsOf, statement } from '../../platform/database/index.js';
import { Session } from './session.entity.js';

export const ISSUE_TICKET = statement(
  `with expired as (delete from pawl.sessions where expires_at < now())
   insert into pawl.sessions (hash, kind, sealed_key, expires_at)
   values (:hash, :kind, :sealedKey, now() + make_interval(mins => :minutes)) returning expires_at`,
  columnsOf(Session, 'expiresAt'),
);

/** Of two that use a link at once, only one gets its row. */
export const SPEND_LINK = statement(
  `delete from pawl.sessions where hash = :hash and kind = 'LINK' and expires_at > now() returning sealed_key`,
  columnsOf(Session, 'sealedKey'),
);
