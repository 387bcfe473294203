// Each of these is for a transaction that has locked the run.
import { columnsOf, computed, prepared, statement } from '../../platform/database/index.js';
import { RunSignalRow } from './signal.entity.js';

const PAYLOAD = computed<{ payloadJson: string }>('payloadJson');

export const FIND_REPEAT = statement(
  `select payload::text as payload_json from pawl.run_signals
   where run_id = :runId and name = :name and idempotency_key = :idempotencyKey`,
  PAYLOAD,
);

/** Writes nothing if too many are kept already. */
export const KEEP = prepared(
  `insert into pawl.run_signals (run_id, position, name, payload, idempotency_key, created_by)
   select :runId, (select coalesce(max(position), 0) + 1 from pawl.run_signals where run_id = :runId),
     :name, :payloadJson, :idempotencyKey, :createdBy
   where (select count(*) from pawl.run_signals where run_id = :runId and taken_by is null) < :maxKept`,
);

export const TAKE_OLDEST = prepared(
  `update pawl.run_signals set taken_by = :call where run_id = :runId and position = (
     select min(position) from pawl.run_signals where run_id = :runId and taken_by is null and name = :name)
   returning created_by, payload::text as payload_json`,
  columnsOf(RunSignalRow, 'createdBy'),
  PAYLOAD,
);

export const PUT_BACK = statement(
  'update pawl.run_signals set taken_by = null where run_id = :runId and name = :name and taken_by = any(:calls)',
);

/** The run that has had this signal already, or else the first in line. It needs no lock. */
export const FIND_IN_SESSION = statement(
  `select coalesce(
     (select run.id from pawl.agent_runs run join pawl.run_signals sent on sent.run_id = run.id
      where agent_id = :agentId and session = :session and not local
        and sent.name = :name and sent.idempotency_key = :idempotencyKey limit 1),
     (select id from pawl.agent_runs where agent_id = :agentId and session = :session and not local and finished_at is null
      order by created_at, id limit 1)) as id`,
  computed<{ id: string | null }>('id'),
);
