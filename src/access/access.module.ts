import { Module } from '@nestjs/common';
import { provideRepositories } from '../platform/database/index.js';
import { PlatformModule, provideSettings, type Feature } from '../platform/index.js';
import { Change } from './changes/change.entity.js';
import { ChangesResolver } from './changes/changes.resolver.js';
import { ChangesService } from './changes/changes.service.js';
import { Environment } from './environments/environment.entity.js';
import { EnvironmentsResolver } from './environments/environments.resolver.js';
import { EnvironmentsService } from './environments/environments.service.js';
import { ApiKey } from './keys/api-key.entity.js';
import { ApiKeysResolver } from './keys/api-keys.resolver.js';
import { ApiKeysService, KeySettings } from './keys/api-keys.service.js';
import { Receipt } from './receipts/receipt.entity.js';
import { ReceiptsService } from './receipts/receipts.service.js';
import { InstallationKey } from './secrets/installation-key.entity.js';
import { InstallationKeys } from './secrets/installation-keys.js';
import { Keyring, KeyringSettings } from './secrets/keyring.js';
import { SecretRow } from './secrets/secret.entity.js';
import { SecretsResolver } from './secrets/secrets.resolver.js';
import { SecretsService } from './secrets/secrets.service.js';
import { Session } from './sessions/session.entity.js';
import { SessionSettings, SessionsService } from './sessions/sessions.service.js';

const entities = [Environment, ApiKey, Session, Receipt, Change, SecretRow, InstallationKey];
const services = [
  EnvironmentsService,
  ApiKeysService,
  SessionsService,
  ReceiptsService,
  ChangesService,
  Keyring,
  SecretsService,
];

@Module({
  imports: [PlatformModule],
  providers: [
    provideSettings(KeySettings),
    provideSettings(SessionSettings),
    provideSettings(KeyringSettings),
    ...provideRepositories(...entities),
    ...services,
    InstallationKeys,
  ],
  exports: services,
})
export class AccessModule {}

export const access: Feature = {
  module: AccessModule,
  entities,
  resolvers: [EnvironmentsResolver, ApiKeysResolver, ChangesResolver, SecretsResolver],
};
