import { Module } from '@nestjs/common';
import { AccessModule } from '../access/index.js';
import { PlatformModule, provideSettings, type Feature } from '../platform/index.js';
import { ApplyService } from './apply.service.js';
import { Artifact, CurrentSnapshot, Snapshot } from './artifacts/snapshot.entity.js';
import { SnapshotChangesResolver, SnapshotsResolver } from './snapshots.resolver.js';
import { SnapshotsService } from './snapshots.service.js';
import { SnapshotSettings } from './snapshots.settings.js';

const services = [SnapshotsService, ApplyService];

@Module({
  imports: [PlatformModule, AccessModule],
  providers: [provideSettings(SnapshotSettings), ...services],
  exports: services,
})
export class SnapshotsModule {}

export const snapshots: Feature = {
  module: SnapshotsModule,
  entities: [Artifact, Snapshot, CurrentSnapshot],
  resolvers: [SnapshotsResolver, SnapshotChangesResolver],
};
