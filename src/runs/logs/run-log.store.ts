import { computed, notify, prepared, statement, type Sql } from '../../platform/database/index.js';
import { MIB } from '../../platform/index.js';
import { logSignal, type RunRow } from '../run.entity.js';

/** For a statement whose `:id` is the run's. */
export const NEXT_LOG_POSITION =
  '(select coalesce(max(position), 0) + 1 from pawl.run_logs where run_id = :id)';

const APPEND = `insert into pawl.run_logs (run_id, position, chunk)
  select id, ${NEXT_LOG_POSITION}, :chunk
  from pawl.agent_runs where id = :id and attempt = :attempt and status = 'RUNNING' for share
  returning ${notify(':grown')}`;

/** Writes nothing for an attempt that has been overtaken. */
export async function appendLog(
  sql: Sql,
  { id, attempt }: Pick<RunRow, 'id' | 'attempt'>,
  text: string,
): Promise<void> {
  if (text) await sql.execute(APPEND, { id, attempt, chunk: Buffer.from(text), grown: logSignal(id) });
}

const WHOLE = `(select string_agg(chunk, '' order by position) from pawl.run_logs where run_id = id)`;
const SHORT_BYTES = 4096;

/** The inner select hides the number of ids, which would have PostgreSQL plan each call anew. */
export const READ_WHOLE = prepared(
  `select id, ${WHOLE} as log from unnest((select :ids::uuid[])) as id`,
  computed<{ id: string; log: Buffer | null }>('id', 'log'),
);

/** Most logs are short, and those come along with their size. */
export const READ_SIZES = prepared(
  `select id, bytes, case when bytes <= ${SHORT_BYTES} then ${WHOLE} end as log
   from unnest((select :ids::uuid[])) as id,
     lateral (select coalesce(sum(length(chunk)), 0)::float8 as bytes from pawl.run_logs where run_id = id) as size`,
  computed<{ id: string; bytes: number; log: Buffer | null }>('id', 'bytes', 'log'),
);

export interface Piece {
  ended: boolean;
  position: number | null;
  log: Buffer | null;
}

/** The chunks after a position, until they make a MiB. */
export const READ_PIECE = statement(
  `select finished_at is not null as ended, news.* from pawl.agent_runs, lateral (
     select max(position) as position, string_agg(chunk, '' order by position) as log from (
       select position, chunk, sum(length(chunk)) over (order by position) - length(chunk) as bytes_before
       from pawl.run_logs where run_id = :id and position > :position) as chunks
     where bytes_before < ${MIB}) as news
   where id = :id`,
  computed<Piece>('ended', 'position', 'log'),
);
