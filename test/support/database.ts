import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { withMigrator } from '../../src/server/schema.js';

function urlOf(name: string) {
  const url = new URL(process.env.TEST_DATABASE_URL!);
  url.pathname = name;
  return url.href;
}

export async function withClient<T>(url: string, work: (client: pg.Client) => Promise<T>) {
  const client = new pg.Client(url);
  await client.connect();
  return work(client).finally(() => client.end());
}

export const queryOn = (url: string, text: string, values?: unknown[]) =>
  withClient(url, async (client) => (await client.query(text, values)).rows);

/** A new database: a clone of one that the real migrations made, or an empty one. */
export function createDatabase({ migrated = true } = {}) {
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  return withClient(urlOf('postgres'), async (client) => {
    await client.query('select pg_advisory_lock(1)');
    if (
      migrated &&
      (await client.query(`select from pg_database where datname = 'migrated'`)).rowCount === 0
    ) {
      await client.query(`create database ${name}`);
      await withMigrator(urlOf(name), (migrator) => migrator.migrate());
      await client.query(`alter database ${name} rename to migrated`);
    }
    await client.query(`create database ${name} template ${migrated ? 'migrated' : 'template0'}`);
    return urlOf(name);
  });
}
