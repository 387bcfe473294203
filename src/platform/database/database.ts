import type { OnApplicationShutdown } from '@nestjs/common';
import type { Pool, PoolClient, QueryArrayResult } from 'pg';
import type { DataSource, EntityManager } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import type { PlatformOptions } from '../config/options.js';
import { sha256 } from '../digest.js';
import { DomainError } from '../errors.js';
import { openDataSource } from './data-source.js';
import { Migrator } from './migrator.js';

const keysByColumn = new Map<string, string>();

function camelCase(column: string): string {
  const key =
    keysByColumn.get(column) ?? column.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  keysByColumn.set(column, key);
  return key;
}

export type Statement = string | { name: string; text: string };

/**
 * Has each connection plan a hot statement once. It has to name its columns, so that a migration cannot change
 * its result, and its best plan must not depend on its values.
 */
export const prepared = (text: string): Statement => ({ name: sha256(text).slice(0, 32), text });

/** Somewhere to run statements: the pool, or one transaction. Rows come back with camelCase keys. */
export class Sql {
  constructor(
    readonly orm: EntityManager,
    private readonly client: Pool | PoolClient,
  ) {}

  async rows<T>(statement: Statement, values: unknown[] = []): Promise<T[]> {
    const { fields, rows } = await this.send(statement, values);
    const keys = fields.map(({ name }) => camelCase(name));
    return rows.map((row) => {
      const record: Record<string, unknown> = {};
      keys.forEach((key, index) => (record[key] = row[index]));
      return record as T;
    });
  }

  async row<T>(statement: Statement, values?: unknown[]): Promise<T | null> {
    return (await this.rows<T>(statement, values))[0] ?? null;
  }

  /** For a statement that always yields a row. */
  async one<T>(statement: Statement, values?: unknown[]): Promise<T> {
    const row = await this.row<T>(statement, values);
    if (!row) throw new Error(`Expected a row from: ${JSON.stringify(statement)}`);
    return row;
  }

  /** Returns how many rows the statement touched. */
  async execute(statement: Statement, values: unknown[] = []): Promise<number> {
    return (await this.send(statement, values)).rowCount ?? 0;
  }

  private send(statement: Statement, values: unknown[]): Promise<QueryArrayResult<unknown[]>> {
    const query = typeof statement === 'string' ? { text: statement } : statement;
    return this.client.query<unknown[]>({ ...query, values, rowMode: 'array' });
  }
}

export class Database extends Sql implements OnApplicationShutdown {
  private constructor(private readonly dataSource: DataSource) {
    super(dataSource.manager, (dataSource.driver as PostgresDriver).master as Pool);
  }

  static async open(options: PlatformOptions, poolSize: number): Promise<Database> {
    const dataSource = await openDataSource(options, poolSize);
    const migrator = new Migrator(dataSource, options.databaseUrl);
    try {
      if (options.migrate) await migrator.migrate();
      else if ((await migrator.pending()).length > 0) {
        throw new DomainError(
          'MIGRATIONS_PENDING',
          'The database is behind this release. Run `pawl db migrate`.',
        );
      }
    } catch (error) {
      await dataSource.destroy();
      throw error;
    }
    return new Database(dataSource);
  }

  /** Commits when `work` resolves, and rolls back when it throws. Inside it, use only `tx`. */
  transaction<T>(work: (tx: Sql) => Promise<T>): Promise<T> {
    return this.dataSource.transaction(async (orm) =>
      work(new Sql(orm, (await orm.queryRunner?.connect()) as PoolClient)),
    );
  }

  async onApplicationShutdown(): Promise<void> {
    await this.dataSource.destroy();
  }
}
