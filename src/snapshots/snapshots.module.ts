import { Module } from '@nestjs/common';
import { AccessModule } from '../access/index.js';
import { PlatformModule, provideSettings, type Feature } from '../platform/index.js';
import { ApplyService } from './apply.service.js';
import { RunAllowance } from './run-allowance.js';
import { RunAllowanceSettings } from './run-allowance.settings.js';
import { ArtifactRow, CurrentSnapshot, SnapshotRow } from './snapshot.entity.js';
import { SnapshotChangesResolver, SnapshotsResolver } from './snapshots.resolver.js';
import { SnapshotsService } from './snapshots.service.js';
import { SnapshotSettings } from './snapshots.settings.js';

const services = [SnapshotsService, ApplyService, RunAllowance];

@Module({
  imports: [PlatformModule, AccessModule],
  providers: [provideSettings(SnapshotSettings), provideSettings(RunAllowanceSettings), ...services],
  exports: services,
})
export class SnapshotsModule {}

export const snapshots: Feature = {
  module: SnapshotsModule,
  entities: [ArtifactRow, SnapshotRow, CurrentSnapshot],
  resolvers: [SnapshotsResolver, SnapshotChangesResolver],
};
