import { statSync } from 'node:fs';
import { ConfigModule } from '@nestjs/config';
import { IsOptional, Matches } from 'class-validator';
import { parse } from 'dotenv';
import {
  BooleanSetting,
  ChoiceSetting,
  decodeText,
  DomainError,
  IntegerSetting,
  readSettings,
  TextSetting,
} from '../platform/index.js';

export class ServerSettings {
  /** The PostgreSQL database. Every command that starts a server needs it, except `pawl dev`. */
  @TextSetting('DATABASE_URL')
  @Matches(/^postgres(ql)?:\/\//, {
    message: 'DATABASE_URL must look like postgres://user:password@host/database.',
  })
  database!: string;

  /** The address that `pawl serve` and `pawl worker` listen on. */
  @TextSetting('PAWL_HOST') host = '127.0.0.1';
  /** The port that `pawl serve` listens on. */
  @IntegerSetting('PORT', 0) port = 4747;
  /** Whether a process migrates the database as it starts. Otherwise run `pawl db migrate` first. */
  @BooleanSetting('PAWL_MIGRATE') migrate = true;
  /** Whether `pawl serve` also builds and runs agents. */
  @BooleanSetting('PAWL_WORKER') worker = true;
  /** Where `pawl worker` answers probes and metrics. It is not `PORT`, so that one `.env` file serves both. */
  @IntegerSetting('PAWL_WORKER_PORT', 0) @IsOptional() workerPort?: number;

  /** The form of the server's log: `text` or `json`. */
  @ChoiceSetting('PAWL_LOG_FORMAT', ['text', 'json']) logFormat: 'text' | 'json' = 'text';
  /** How much the server logs: `error`, `warn`, `info` or `debug`. */
  @ChoiceSetting('PAWL_LOG_LEVEL', ['error', 'warn', 'info', 'debug'])
  logLevel: 'error' | 'warn' | 'info' | 'debug' = 'warn';

  /** Turns tracing on. OpenTelemetry reads it, and its other variables, by itself. */
  @TextSetting('OTEL_EXPORTER_OTLP_ENDPOINT') otlpEndpoint?: string;
  /** Turns tracing on, with an address for traces alone. */
  @TextSetting('OTEL_EXPORTER_OTLP_TRACES_ENDPOINT') traceEndpoint?: string;
}

/** Reads the environment. A `.env` file in the working folder fills in what is unset. */
export async function loadServerSettings(): Promise<ServerSettings> {
  // A folder of that name is a Python virtual environment.
  const ignoreEnvFile = statSync('.env', { throwIfNoEntry: false })?.isDirectory();
  // Not Node's own parseEnv, which in version 20 loses the variable after a line of spaces.
  await ConfigModule.forRoot({ ignoreEnvFile, parser: (bytes) => parse(decodeText(bytes, '.env')) });
  const settings = readSettings(ServerSettings, process.env);
  if (settings.database) return settings;
  throw new DomainError('BAD_SETTING', 'Set DATABASE_URL, or use `pawl dev` for a private database.');
}
