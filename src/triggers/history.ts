import { LessThan, type FindOptionsWhere, type Repository } from 'typeorm';
import { validate as isUuid, v7 as uuid } from 'uuid';
import { readPage, type Page, type PageRequest } from '../platform/database/index.js';

const DAY_MS = 86_400_000;

/** Ids are ordered by time, so the rows below this one are older than `days`, and an index finds them. */
export const idOfDaysAgo = (days: number): string => uuid({ msecs: Math.max(0, Date.now() - days * DAY_MS) });

/** One page, newest first. */
export function readHistory<Row extends { id: string }>(
  rows: Repository<Row>,
  owner: FindOptionsWhere<Row>,
  page: PageRequest,
): Promise<Page<Row>> {
  return readPage(page, { of: ({ id }) => id, accepts: isUuid }, (after, limit) => {
    const where = { ...owner, ...(after && { id: LessThan(after) }) };
    return rows.createQueryBuilder('row').where(where).orderBy('row.id', 'DESC').limit(limit).getMany();
  });
}
