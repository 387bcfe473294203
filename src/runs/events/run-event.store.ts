import { columnsOf, computed, notify, prepared, type Sql } from '../../platform/database/index.js';
import { RunRow } from '../run.entity.js';
import { eventSignal, RunEventRow } from './run-event.entity.js';

export interface NewEvent {
  json: string;
  replacesFrom?: number;
}

const EVENT = columnsOf(RunEventRow, 'position', 'value', 'replacesFrom');

const APPEND = prepared(
  `with appended as (
     insert into pawl.run_events (run_id, position, value, bytes, replaces_from)
     select :id, (select coalesce(max(position), 0) from pawl.run_events where run_id = :id) + number,
       json::json, octet_length(json), replaces_from
     from unnest((select :jsons::text[]), (select :replacesFrom::int[])) with ordinality as event (json, replaces_from, number))
   select ${notify(':grown')}`,
);

/** For a transaction that has locked the run's row, which is what keeps the positions in order. */
export async function appendEvents(tx: Sql, id: string, events: readonly NewEvent[]): Promise<void> {
  await tx.execute(APPEND, {
    id,
    jsons: events.map(({ json }) => json),
    replacesFrom: events.map(({ replacesFrom }) => replacesFrom),
    grown: eventSignal(id),
  });
}

/** So many events after a position, or fewer once they make `maxBytes`. */
export const READ_EVENTS = prepared(
  `select ${EVENT} from (
     select *, sum(bytes) over (order by position) - bytes as bytes_before
     from pawl.run_events where run_id = :id and position > :after order by position limit :limit) as events
   where bytes_before < :maxBytes order by position`,
  EVENT,
);

export const READ_PROGRESS = prepared(
  `select status, attempt, finished_at is not null as ended, (select coalesce(max(position), 0) from pawl.run_events where run_id = :id) as last
   from pawl.agent_runs where id = :id`,
  columnsOf(RunRow, 'status', 'attempt'),
  computed<{ ended: boolean; last: number }>('ended', 'last'),
);
