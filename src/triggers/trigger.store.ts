import { columnsOf, computed, statement } from '../platform/database/index.js';
import { Trigger } from './trigger.entity.js';

const TRIGGER = columnsOf(Trigger);
const NAMED = 'environment = :environment and name = :name';

/** A change may leave part of what earlier keys set, such as a URL that they know, so they stay. */
export const ALL_KEY_IDS = 'array(select unnest(old.key_ids) union select unnest(excluded.key_ids))';

/** Yields nothing if another trigger has taken the name. */
export const SAVE_TRIGGER = statement(
  `insert into pawl.triggers as old
     (id, environment, name, kind, agent, workflow, config, due_at, token_hash, created_by, key_ids)
   values (:id, :environment, :name, :kind, :agent, :workflow, :config, :dueAt, :tokenHash, :actor, :keyIds)
   on conflict on constraint triggers_name_key do update
     set agent = :agent, workflow = :workflow, config = :config, key_ids = ${ALL_KEY_IDS},
         due_at = coalesce(:dueAt, old.due_at), token_hash = coalesce(:tokenHash, old.token_hash)
     where old.id = :id
   returning *`,
  TRIGGER,
);

/** Whoever resumes a trigger takes it over from the keys that set it. */
export const PAUSE_TRIGGER = statement(
  `update pawl.triggers set paused = :paused, key_ids = case when :paused then key_ids else :keyIds end
   where ${NAMED} returning *`,
  TRIGGER,
);

export const DELETE_TRIGGER = statement(`delete from pawl.triggers where ${NAMED} returning *`, TRIGGER);

export const MOVE_ON = statement(
  'update pawl.triggers set due_at = :next where id = :id and due_at = :dueAt',
);

export const REVOKED_KEYS = statement(
  'select id from pawl.api_keys where id = any(:ids) and revoked_at is not null',
  computed<{ id: string }>('id'),
);

export const LABELS_BY_KEY = statement(
  `select id, array_agg(label order by label) as labels from (
     select unnest(key_ids) as id, kind || ':' || name as label from pawl.triggers
     union all select unnest(key_ids), 'notifier:' || name from pawl.notifiers) as sponsored
   where id = any(:ids) group by id`,
  computed<{ id: string; labels: string[] }>('id', 'labels'),
);
