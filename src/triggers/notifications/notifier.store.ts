import { columnsOf, statement } from '../../platform/database/index.js';
import { ALL_KEY_IDS } from '../trigger.store.js';
import { Notifier } from './notifier.entity.js';

/** What is left out stays as it is. The URL decides the format only if it is new, and at another origin. */
export const SAVE_NOTIFIER = statement(
  `insert into pawl.notifiers as old (id, environment, name, origin, events, format, created_by, key_ids)
   values (:id, :environment, :name, coalesce(:origin, ''), coalesce(:events::text[], :usualEvents),
     coalesce(:format::text, :formatOfUrl::text), :actor, :keyIds)
   on conflict on constraint notifiers_name_key do update
     set origin = coalesce(:origin, old.origin), events = coalesce(:events, old.events),
         format = coalesce(:format, case when :origin <> old.origin then :formatOfUrl else old.format end),
         url_set_at = case when :origin is null then old.url_set_at else clock_timestamp() end,
         key_ids = case when :origin is null then ${ALL_KEY_IDS} else :keyIds end
   returning *`,
  columnsOf(Notifier),
);

/** There may be no row to lock yet. */
export const LOCK_NOTIFIER = statement(
  `select pg_advisory_xact_lock(hashtextextended('notifier/' || :environment || '/' || :name, 0))`,
);
