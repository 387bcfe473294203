import { authorize, Scope, type Caller, type InEnvironment } from '../access/index.js';
import { NAME, readPage, type Page, type PageRequest, type Sql } from '../platform/index.js';

export type ListRequest = InEnvironment & PageRequest & { name?: string | null };

/** One page of an environment's rows, by name. `source` is a table or a subquery. */
export async function listByName<Row extends { name: string }>(
  sql: Sql,
  source: string,
  caller: Caller,
  request: ListRequest,
): Promise<Page<Row>> {
  const environment = authorize(caller, Scope.READ, request.environment);
  return readPage(request, { of: ({ name }) => name, accepts: (text) => NAME.test(text) }, (after, limit) =>
    sql.rows<Row>(
      `select * from ${source} as listed
       where environment = $1 and name > $2 and ($3::text is null or name = $3) order by name limit $4`,
      [environment, after ?? '', request.name, limit],
    ),
  );
}
