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
  @TextSetting('DATABASE_URL')
  @Matches(/^postgres(ql)?:\/\//, {
    message: 'DATABASE_URL must look like postgres://user:password@host/database.',
  })
  database!: string;

  @TextSetting('PAWL_HOST') host = '127.0.0.1';
  @IntegerSetting('PORT', 0) port = 4747;
  @BooleanSetting('PAWL_MIGRATE') migrate = true;
  @BooleanSetting('PAWL_WORKER') worker = true;
  /** Not `PORT`, so that workers can share a machine and a `.env` file with a server. */
  @IntegerSetting('PAWL_WORKER_PORT', 0) @IsOptional() workerPort?: number;

  @ChoiceSetting('PAWL_LOG_FORMAT', ['text', 'json']) logFormat: 'text' | 'json' = 'text';
  @ChoiceSetting('PAWL_LOG_LEVEL', ['error', 'warn', 'info', 'debug'])
  logLevel: 'error' | 'warn' | 'info' | 'debug' = 'warn';

  /** Either one turns tracing on. OpenTelemetry reads them, and its other variables, by itself. */
  @TextSetting('OTEL_EXPORTER_OTLP_ENDPOINT') otlpEndpoint?: string;
  @TextSetting('OTEL_EXPORTER_OTLP_TRACES_ENDPOINT') traceEndpoint?: string;
}

/** Reads the environment. A `.env` file in the working folder fills in what is unset. */
export async function loadServerSettings(): Promise<ServerSettings> {
  // Not Node's own parseEnv, which in version 20 loses the variable after a line of spaces.
  await ConfigModule.forRoot({ parser: (bytes) => parse(decodeText(bytes, '.env')) });
  const settings = readSettings(ServerSettings, process.env);
  if (settings.database) return settings;
  throw new DomainError('BAD_SETTING', 'Set DATABASE_URL, or use `pawl dev` for a private database.');
}
