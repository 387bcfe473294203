import type { ResponseRoom } from '../graphql/response-room.js';
import { batchById } from './batch.js';
import type { Sql } from './database.js';

/** Reads one row's value for a response that has room for it. Null when there is none. */
export type LargeColumn<T> = (room: ResponseRoom, id: string) => Promise<T | null>;

/** For a column of text or JSON that lists leave out. The look-ups of one tick ask for the sizes, and then the values. */
export function largeColumn<T>(sql: Sql, table: string, column: string): LargeColumn<T> {
  const select = <Value>(expression: string) =>
    batchById((ids) =>
      sql.rows<{ id: string; value: Value }>(
        `select id, ${expression} as value from ${table} where id = any(:ids)`,
        { ids },
      ),
    );
  const loadBytes = select<number | null>(`octet_length(${column}::text)`);
  const loadValue = select<T>(column);
  return async (room, id) => {
    const bytes = (await loadBytes(id))?.value;
    if (typeof bytes !== 'number') return null;
    return (await room.load(bytes, () => loadValue(id)))?.value ?? null;
  };
}
