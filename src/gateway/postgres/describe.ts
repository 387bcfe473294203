import type { Client, Connection, FieldDef } from 'pg';
import type { SqlType } from './values.js';

export interface Description {
  parameters: SqlType[];
  columns: { name: string; type: SqlType }[];
}

interface Ids {
  parameters: number[];
  fields: FieldDef[];
}

const READ_TYPES = `
  select t.oid, t.typoutput::text as output, e.typoutput::text as element
  from pg_catalog.pg_type t left join pg_catalog.pg_type e on e.oid = t.typelem where t.oid = any($1)`;

/** What a statement takes and yields, without running it. Only its type tells an array from a JSON list. */
export async function describe(client: Client, text: string): Promise<Description> {
  const { parameters, fields } = await typeIdsOf(client, text);
  const ids = [...parameters, ...fields.map(({ dataTypeID }) => dataTypeID)];
  const { rows } = await client.query<SqlType & { oid: string }>(READ_TYPES, [ids]);
  const typeOf = (id: number): SqlType => rows.find(({ oid }) => Number(oid) === id) ?? { output: '' };
  return {
    parameters: parameters.map(typeOf),
    columns: fields.map(({ name, dataTypeID }) => ({ name, type: typeOf(dataTypeID) })),
  };
}

function typeIdsOf(client: Client, text: string): Promise<Ids> {
  const ids: Ids = { parameters: [], fields: [] };
  return new Promise((resolve, reject) => {
    client.query({
      submit(connection: Connection): void {
        connection.once('parameterDescription', ({ dataTypeIDs }: { dataTypeIDs: number[] }) => {
          ids.parameters = dataTypeIDs;
        });
        connection.parse({ name: '', text, types: [] }, true);
        connection.describe({ type: 'S' }, true);
        connection.sync();
      },
      handleRowDescription: ({ fields }: Pick<Ids, 'fields'>) => (ids.fields = fields),
      handleReadyForQuery: () => resolve(ids),
      handleError: reject,
    });
  });
}
