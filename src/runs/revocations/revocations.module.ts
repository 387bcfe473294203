import { Module } from '@nestjs/common';
import { provideRepositories } from '../../platform/database/index.js';
import { PlatformModule, type Feature } from '../../platform/index.js';
import { SnapshotsModule } from '../../snapshots/index.js';
import { RevocationRow } from './revocation.entity.js';
import { RevocationsResolver } from './revocations.resolver.js';
import { RevocationsService } from './revocations.service.js';

@Module({
  imports: [PlatformModule, SnapshotsModule],
  providers: [...provideRepositories(RevocationRow), RevocationsService],
  exports: [RevocationsService],
})
export class RevocationsModule {}

export const revocations: Feature = {
  module: RevocationsModule,
  entities: [RevocationRow],
  resolvers: [RevocationsResolver],
};
