import { columnsOf, computed, notify, prepared, statement, type Sql } from '../../platform/database/index.js';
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

/** The last value that stands before a position. A value that replaced others has taken their place too. */
const FIND_STANDING_BEFORE = statement(
  `with recursive cut (position) as (
     select :from::int union all
     select replaces_from from cut join pawl.run_events using (position) where run_id = :id and replaces_from is not null)
   select position, value::text as json from pawl.run_events
   where run_id = :id and position = (select min(position) - 1 from cut)`,
  computed<{ position: number; json: string }>('position', 'json'),
);

/** Replaces the values from a position on with nothing. The value before them is given again, so readers need no second rule. */
export async function retractEvents(tx: Sql, id: string, from: number): Promise<void> {
  const last = await tx.row(FIND_STANDING_BEFORE, { id, from });
  await appendEvents(tx, id, [{ json: last?.json ?? 'null', replacesFrom: last?.position ?? 1 }]);
}

/**
 * So many events after a position, or fewer once they make `maxBytes`. Positions have no gaps, so a range serves as the
 * limit. With `limit`, a planner that expects a short stream sorts all the rest of a long one for each page.
 */
export const READ_EVENTS = prepared(
  `select ${EVENT} from (
     select *, sum(bytes) over (order by position) - bytes as bytes_before
     from pawl.run_events where run_id = :id and position > :after and position <= :after::int + :limit::int) as events
   where bytes_before < :maxBytes order by position`,
  EVENT,
);

export const READ_PROGRESS = prepared(
  `select status, attempt, finished_at is not null as ended, (select coalesce(max(position), 0) from pawl.run_events where run_id = :id) as last
   from pawl.agent_runs where id = :id`,
  columnsOf(RunRow, 'status', 'attempt'),
  computed<{ ended: boolean; last: number }>('ended', 'last'),
);
