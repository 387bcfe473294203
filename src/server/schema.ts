import { MIGRATIONS } from '../../migrations/index.js';
import { ENTITIES } from '../features.js';
import { Migrator, openDataSource } from '../platform/database/index.js';

/** Lends a migrator for a database, without starting Pawl on it. */
export async function withMigrator<T>(
  databaseUrl: string,
  work: (migrator: Migrator) => Promise<T>,
): Promise<T> {
  // TypeORM reads a schema with parallel queries on one connection, and `pg` would warn the user about that.
  process.noDeprecation = true;
  const dataSource = await openDataSource({ databaseUrl, entities: ENTITIES, migrations: MIGRATIONS });
  try {
    return await work(new Migrator(dataSource));
  } finally {
    await dataSource.destroy();
  }
}
