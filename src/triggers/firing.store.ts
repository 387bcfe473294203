import { columnsOf, statement } from '../platform/database/index.js';
import { Firing } from './firing.entity.js';

export const LAST_FIRINGS = statement(
  `select last.* from unnest(:ids::uuid[]) as wanted, lateral (
     select * from pawl.firings where trigger_id = wanted order by id desc limit 1) as last`,
  columnsOf(Firing),
);

export const RECORD_FIRING = statement(
  `with dropped as (delete from pawl.firings where trigger_id = :trigger.id and id < :oldestId)
   insert into pawl.firings (id, trigger_id, outcome, run_id, error, due_at, missed, delivery_id)
   select :id, id, :outcome, :runId, :error, :dueAt, :missed, :deliveryId
   from pawl.triggers where id = :trigger.id for key share
   on conflict do nothing returning *`,
  columnsOf(Firing),
);
