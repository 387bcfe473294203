import { columnsOf, statement } from '../../platform/database/index.js';
import { Notification } from './notification.entity.js';

const SENDING = columnsOf(Notification, 'id', 'attempts');

/** Yields nothing if the notifier has had this news. It also drops old history. */
export const POST_NOTIFICATION = statement(
  `with dropped as (
     delete from pawl.notifications where notifier_id = :notifier.id and id < :oldestId and status <> 'PENDING')
   insert into pawl.notifications (id, notifier_id, event, subject, body)
   values (:id, :notifier.id, :event, :subject, :body) on conflict do nothing returning ${SENDING}`,
  SENDING,
);

export const SETTLE_ATTEMPT = statement(
  `update pawl.notifications set status = :status, last_error = :error, attempts = attempts + 1
   where id = :id and attempts = :attempts returning ${SENDING}`,
  SENDING,
);

export const LAST_ATTEMPTED = statement(
  `select last.* from unnest(:ids::uuid[]) as wanted, lateral (
     select * from pawl.notifications where notifier_id = wanted and attempts > 0 order by id desc limit 1) as last`,
  columnsOf(Notification),
);
