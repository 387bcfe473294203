import type { OnApplicationShutdown, Type } from '@nestjs/common';
import type { Pool, PoolClient, QueryArrayResult } from 'pg';
import type { DataSource, EntityManager, ObjectLiteral, Repository } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import type { PlatformOptions } from '../config/options.js';
import { DomainError } from '../errors.js';
import { openDataSource, urlOf } from './data-source.js';
import { Migrator } from './migrator.js';
import { bind, statement, type Statement } from './statement.js';

const keysByColumn = new Map<string, string>();

function camelCase(column: string): string {
  const key =
    keysByColumn.get(column) ?? column.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  keysByColumn.set(column, key);
  return key;
}

/** Somewhere to run statements: the pool, or one transaction. Rows come back with camelCase keys. */
export class Sql {
  constructor(
    readonly orm: EntityManager,
    private readonly client: Pool | PoolClient,
  ) {}

  repository<Entity extends ObjectLiteral>(entity: Type<Entity>): Repository<Entity> {
    return this.orm.getRepository(entity);
  }

  async rows<T>(sql: Statement<T>, values?: object): Promise<T[]> {
    const { fields, rows } = await this.send(sql, values);
    const keys = fields.map(({ name }) => camelCase(name));
    return rows.map((row) => {
      const record: Record<string, unknown> = {};
      keys.forEach((key, index) => (record[key] = row[index]));
      return record as T;
    });
  }

  async row<T>(sql: Statement<T>, values?: object): Promise<T | null> {
    return (await this.rows(sql, values))[0] ?? null;
  }

  /** For a statement that always yields a row. */
  async one<T>(sql: Statement<T>, values?: object): Promise<T> {
    const row = await this.row(sql, values);
    if (!row) throw new Error(`Expected a row from: ${typeof sql === 'string' ? sql : sql.text}`);
    return row;
  }

  /** Returns how many rows the statement touched. */
  async execute(sql: Statement<unknown>, values?: object): Promise<number> {
    return (await this.send(sql, values)).rowCount ?? 0;
  }

  private async send(sql: Statement<unknown>, given: object = {}): Promise<QueryArrayResult<unknown[]>> {
    const compiled = typeof sql === 'string' ? statement(sql) : sql;
    const { name, text, yields } = compiled;
    const values = bind(compiled, given);
    const result = await this.client.query<unknown[]>({ name, text, values, rowMode: 'array' });
    const missing = yields.find((column) => !result.fields.some((field) => field.name === column));
    if (missing) throw new Error(`Expected the column ${missing} from: ${text}`);
    return result;
  }
}

export class Database extends Sql implements OnApplicationShutdown {
  private constructor(private readonly dataSource: DataSource) {
    super(dataSource.manager, (dataSource.driver as PostgresDriver).master as Pool);
  }

  static async open(options: PlatformOptions, poolSize: number): Promise<Database> {
    const dataSource = await openDataSource(options, poolSize);
    const migrator = new Migrator(dataSource);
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

  get url(): string {
    return urlOf(this.dataSource);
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
