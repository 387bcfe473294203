import { And, Equal, MoreThan, type FindOptionsWhere, type Repository } from 'typeorm';
import { authorize, Scope, type Caller, type InEnvironment } from '../access/index.js';
import { readPage, type Page, type PageRequest } from '../platform/database/index.js';
import { NAME } from '../platform/index.js';

export type ListRequest = InEnvironment & PageRequest & { name?: string | null };

const ROWS_AT_A_TIME = 25;

/** One page of an environment's rows, by name. It is read in parts, and only what `trim` leaves of a row is kept. */
export async function listByName<Row extends { name: string }>(
  rows: Repository<Row>,
  caller: Caller,
  request: ListRequest,
  filter: FindOptionsWhere<Row> = {},
  trim = (row: Row): Row => row,
): Promise<Page<Row>> {
  const environment = authorize(caller, Scope.READ, request.environment);
  const only = typeof request.name === 'string' ? [Equal(request.name)] : [];
  const read = (after: string | null | undefined, limit: number): Promise<Row[]> => {
    const where = { ...filter, environment, name: And(MoreThan(after ?? ''), ...only) };
    return rows.createQueryBuilder('row').where(where).orderBy('row.name').limit(limit).getMany();
  };
  return readPage(
    request,
    { of: ({ name }) => name, accepts: (text) => NAME.test(text) },
    async (after, limit) => {
      const kept: Row[] = [];
      for (let more = true; more && kept.length < limit;) {
        const part = await read(kept.at(-1)?.name ?? after, Math.min(ROWS_AT_A_TIME, limit - kept.length));
        kept.push(...part.map(trim));
        more = part.length === ROWS_AT_A_TIME;
      }
      return kept;
    },
  );
}
