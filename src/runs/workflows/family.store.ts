// A family is a run that a caller started, with all that descend from it. The first one holds the bindings of all.
import { columnsOf, computed, prepared, statement } from '../../platform/database/index.js';
import { RunRow } from '../run.entity.js';
import { isBelow, SUMMARY } from '../run.store.js';
import { RunBinding } from './run-binding.entity.js';

const BINDING = columnsOf(RunBinding, 'agentId', 'versionId', 'code', 'paramsSchema');

export const FIND_BINDING = prepared(
  `select ${BINDING} from pawl.run_bindings where run_id = :rootId
     and agent_id = (select id from pawl.agents where environment = :environment and name = :agent)`,
  BINDING,
);

/** Writes nothing once the family is at its limit. The locks make the sum exact. */
export const COUNT_CHILD = prepared(
  `update pawl.run_bindings set started = started + 1 where run_id = :rootId and agent_id = :agentId and :max > (
     select sum(started) from (
       select started from pawl.run_bindings where run_id = :rootId order by agent_id for no key update) as bindings)`,
);

export const READ_CHILDREN = statement(
  `select child.* from unnest(:ids::uuid[]) as parent (run_id), lateral (
     select ${SUMMARY} from pawl.agent_runs where parent_id = run_id order by created_at, id limit :limit) as child`,
  SUMMARY,
);

export const READ_ANCESTORS = statement(
  `select id, (select name from pawl.agents where id = agent_id) as agent from pawl.agent_runs where id = any(:lineage)`,
  columnsOf(RunRow, 'id'),
  computed<{ agent: string | null }>('agent'),
);

export interface Spending {
  id: string;
  spentUsd: number;
  /** What the model calls that are out may still cost. */
  heldUsd: number;
  /** The most that any one run has cost. */
  dearestUsd: number;
}

/** Of each of these runs, with all that descend from it. */
export const READ_SPENDING = prepared(
  `select run.id, sum(member.cost_usd) as spent_usd, max(member.cost_usd) as dearest_usd,
     coalesce(sum(member.reserved_usd) filter (where member.status = 'RUNNING' and member.parked_at is null), 0) as held_usd
   from pawl.agent_runs run, lateral (
     select run.cost_usd, run.reserved_usd, run.status, run.parked_at
     union all select cost_usd, reserved_usd, status, parked_at from pawl.agent_runs where ${isBelow('run')}) as member
   where run.id = any(:ids) group by run.id`,
  computed<Spending>('id', 'spentUsd', 'heldUsd', 'dearestUsd'),
);

export const RESERVE = prepared(
  'update pawl.agent_runs set reserved_usd = :usd where id = :id and attempt = :attempt',
);
