import { And, Equal, MoreThan, type FindOptionsWhere, type Repository } from 'typeorm';
import { authorize, Scope, type Caller, type InEnvironment } from '../access/index.js';
import { readPage, type Page, type PageRequest } from '../platform/database/index.js';
import { NAME } from '../platform/index.js';

export type ListRequest = InEnvironment & PageRequest & { name?: string | null };

/** One page of an environment's rows, by name. */
export async function listByName<Row extends { name: string }>(
  rows: Repository<Row>,
  caller: Caller,
  request: ListRequest,
  filter: FindOptionsWhere<Row> = {},
): Promise<Page<Row>> {
  const environment = authorize(caller, Scope.READ, request.environment);
  const only = typeof request.name === 'string' ? [Equal(request.name)] : [];
  return readPage(request, { of: ({ name }) => name, accepts: (text) => NAME.test(text) }, (after, limit) => {
    const where = { ...filter, environment, name: And(MoreThan(after ?? ''), ...only) };
    return rows.createQueryBuilder('row').where(where).orderBy('row.name').limit(limit).getMany();
  });
}
