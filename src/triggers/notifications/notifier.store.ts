import { columnsOf, statement } from '../../platform/database/index.js';
import { ALL_KEY_IDS } from '../trigger.store.js';
import { Notifier } from './notifier.entity.js';

/** An origin or events that are left out stay as they are. */
export const SAVE_NOTIFIER = statement(
  `insert into pawl.notifiers as old (id, environment, name, origin, events, created_by, key_ids)
   values (:id, :environment, :name, coalesce(:origin, ''), coalesce(:events::text[], :allEvents), :actor, :keyIds)
   on conflict on constraint notifiers_name_key do update
     set origin = coalesce(:origin, old.origin), events = coalesce(:events, old.events),
         key_ids = case when :origin is null then ${ALL_KEY_IDS} else :keyIds end
   returning *`,
  columnsOf(Notifier),
);
