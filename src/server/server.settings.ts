import { parseEnv } from 'node:util';
import { ConfigModule } from '@nestjs/config';
import { Matches } from 'class-validator';
import {
  BooleanSetting,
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
}

/** Reads the environment. A `.env` file in the working folder fills in what is unset. */
export async function loadServerSettings(): Promise<ServerSettings> {
  await ConfigModule.forRoot({ parser: (bytes) => parseEnv(decodeText(bytes, '.env')) });
  const settings = readSettings(ServerSettings, process.env);
  if (settings.database) return settings;
  throw new DomainError('BAD_SETTING', 'Set DATABASE_URL, or use `pawl dev` for a private database.');
}
