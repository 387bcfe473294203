import { MigrationExecutor, type DataSource, type EntitySubscriberInterface } from 'typeorm';
import { DomainError, hasCode } from '../errors.js';
import { runMigrations } from '../queue/graphile-worker.js';
import { queueLogger } from '../queue/queue-logger.js';
import { QUEUE_SCHEMA, SCHEMA, urlOf } from './data-source.js';

/** graphile-worker's manual has a restricted role make this itself, since the library would begin with `create schema`. */
const CREATE_QUEUE_MIGRATIONS = `create table if not exists ${QUEUE_SCHEMA}.migrations (
  id int primary key, ts timestamptz default now() not null, breaking boolean not null default false)`;

const INSUFFICIENT_PRIVILEGE = '42501';

/** Moves the schema up and down, one process at a time. */
export class Migrator {
  constructor(private readonly dataSource: DataSource) {}

  /** Returns the names of the migrations that it applied. */
  migrate(): Promise<string[]> {
    return this.exclusively(async (executor) => {
      await runMigrations({
        connectionString: urlOf(this.dataSource),
        schema: QUEUE_SCHEMA,
        logger: queueLogger,
      });
      return (await executor.executePendingMigrations()).map(({ name }) => name);
    });
  }

  /** Undoes the newest migration, and returns its name. */
  revert(): Promise<string | null> {
    return this.exclusively(async (executor) => {
      const [newest] = await executor.getExecutedMigrations();
      await executor.undoLastMigration();
      return newest?.name ?? null;
    });
  }

  async pending(): Promise<string[]> {
    return (await new MigrationExecutor(this.dataSource).getPendingMigrations()).map(({ name }) => name);
  }

  /** The statements that would make the live schema match the entities. None means that they agree. */
  async drift(): Promise<string[]> {
    const { driver, subscribers } = this.dataSource;
    const order = oneQueryAtATime();
    subscribers.push(order);
    try {
      return (await driver.createSchemaBuilder().log()).upQueries.map(({ query }) => query);
    } finally {
      subscribers.splice(subscribers.indexOf(order), 1);
    }
  }

  private async exclusively<T>(work: (executor: MigrationExecutor) => Promise<T>): Promise<T> {
    const runner = this.dataSource.createQueryRunner();
    const executor = new MigrationExecutor(this.dataSource, runner);
    executor.transaction = 'each';
    await runner.query(`select pg_advisory_lock(hashtext('pawl.migrations'))`);
    try {
      for (const schema of [SCHEMA, QUEUE_SCHEMA]) {
        // `if not exists` needs CREATE on the database even when there is nothing to create.
        const found = await runner.query(`select from pg_namespace where nspname = '${schema}'`, [], true);
        if (found.records.length === 0) await runner.query(`create schema ${schema}`).catch(explainRefusal);
      }
      await runner.query(CREATE_QUEUE_MIGRATIONS);
      return await work(executor);
    } finally {
      await runner.query(`select pg_advisory_unlock(hashtext('pawl.migrations'))`);
      await runner.release();
    }
  }
}

function explainRefusal(error: unknown): never {
  if (!hasCode(error, INSUFFICIENT_PRIVILEGE)) throw error;
  const remedy = [SCHEMA, QUEUE_SCHEMA].map(
    (name) => `create schema if not exists ${name} authorization <role>;`,
  );
  throw new DomainError(
    'SCHEMA_MISSING',
    `The role in the database's URL may not create Pawl's schemas. Have an administrator run: ${remedy.join(' ')}`,
  );
}

/** TypeORM asks about all of the array columns at once, on one connection, which pg 9 refuses. */
function oneQueryAtATime(): EntitySubscriberInterface {
  const finishers: (() => void)[] = [];
  let last = Promise.resolve();
  return {
    beforeQuery() {
      const previous = last;
      last = new Promise((finish) => finishers.push(finish));
      return previous;
    },
    afterQuery: () => finishers.shift()?.(),
  };
}
