import type { OnApplicationShutdown } from '@nestjs/common';
import type { Pool, PoolClient } from 'pg';
import type { DataSource, EntityManager } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import type { PlatformOptions } from '../config/options.js';
import { DomainError } from '../errors.js';
import { openDataSource } from './data-source.js';
import { Migrator } from './migrator.js';

const camelCase = (column: string): string =>
  column.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

/** Somewhere to run statements: the pool, or one transaction. Rows come back with camelCase keys. */
export class Sql {
  constructor(
    readonly orm: EntityManager,
    private readonly client: Pool | PoolClient,
  ) {}

  async rows<T>(text: string, values: unknown[] = []): Promise<T[]> {
    const { fields, rows } = await this.client.query<unknown[]>({ text, values, rowMode: 'array' });
    const keys = fields.map(({ name }) => camelCase(name));
    return rows.map((row) => Object.fromEntries(keys.map((key, index) => [key, row[index]])) as T);
  }

  async row<T>(text: string, values?: unknown[]): Promise<T | null> {
    return (await this.rows<T>(text, values))[0] ?? null;
  }

  /** For a statement that always yields a row. */
  async one<T>(text: string, values?: unknown[]): Promise<T> {
    const row = await this.row<T>(text, values);
    if (!row) throw new Error(`Expected a row from: ${text}`);
    return row;
  }

  /** Returns how many rows the statement touched. */
  async execute(text: string, values: unknown[] = []): Promise<number> {
    return (await this.client.query(text, values)).rowCount ?? 0;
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
