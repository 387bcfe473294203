import { Logger } from '@nestjs/common';
import { DataSource, DefaultNamingStrategy } from 'typeorm';
import type { PlatformOptions } from '../config/options.js';
import { messageOf } from '../errors.js';
import { negotiate, poolWith } from './connection.js';
import { snakeCase } from './statement.js';

export const SCHEMA = 'pawl';
export const QUEUE_SCHEMA = 'pawl_queue';

class SnakeCaseColumns extends DefaultNamingStrategy {
  override columnName(propertyName: string, customName: string | undefined): string {
    return customName ?? snakeCase(propertyName);
  }
}

export type SchemaOptions = Pick<PlatformOptions, 'databaseUrl' | 'entities' | 'migrations'>;

/** The URL that its connections use, and that any others have to. */
export const urlOf = ({ options }: DataSource): string => (options as { url: string }).url;

export async function openDataSource(options: SchemaOptions, poolSize = 2): Promise<DataSource> {
  return new DataSource({
    type: 'postgres',
    url: await negotiate(options.databaseUrl),
    applicationName: 'pawl',
    schema: SCHEMA,
    entities: options.entities,
    migrations: options.migrations,
    namingStrategy: new SnakeCaseColumns(),
    synchronize: false,
    installExtensions: false,
    poolSize,
    // A process that freezes inside a transaction must not keep its locks from the one that takes over.
    extra: poolWith(`idle_in_transaction_session_timeout = '15s'`),
    poolErrorHandler: (error) => new Logger('Database').warn(`Lost an idle connection: ${messageOf(error)}`),
  }).initialize();
}
