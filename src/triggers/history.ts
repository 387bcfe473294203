import { validate as isUuid, v7 as uuid } from 'uuid';
import { readPage, type Page, type PageRequest, type Sql } from '../platform/index.js';

const DAY_MS = 86_400_000;

/** Ids are ordered by time, so the rows below this one are older than `days`, and an index finds them. */
export const idOfDaysAgo = (days: number): string => uuid({ msecs: Math.max(0, Date.now() - days * DAY_MS) });

/** One page, newest first. `source` is a table and a condition, in which $1 is the owner's id. */
export function readHistory<Row extends { id: string }>(
  sql: Sql,
  source: string,
  ownerId: string,
  page: PageRequest,
): Promise<Page<Row>> {
  return readPage(page, { of: ({ id }) => id, accepts: isUuid }, (after, limit) =>
    sql.rows<Row>(`select * from ${source} and ($2::uuid is null or id < $2) order by id desc limit $3`, [
      ownerId,
      after,
      limit,
    ]),
  );
}
