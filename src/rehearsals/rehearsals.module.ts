import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/index.js';
import { BuildsModule } from '../builds/index.js';
import { ExecutionModule } from '../execution/index.js';
import { PlatformModule, provideSettings, type Feature } from '../platform/index.js';
import { JournalModule, RunsModule } from '../runs/index.js';
import { SnapshotsModule } from '../snapshots/index.js';
import { VersionsModule } from '../versions/index.js';
import { ImpactResolver } from './impact/impact.resolver.js';
import { ImpactService } from './impact/impact.service.js';
import { Player } from './player.js';
import { RehearsalRecords } from './rehearsal-records.js';
import { RehearsalStage } from './rehearsal-stage.js';
import { Rehearsal, RehearsalCase } from './rehearsal.entity.js';
import { RehearsalJob } from './rehearsal.job.js';
import {
  AgentPinsResolver,
  CasesResolver,
  RehearsalsResolver,
  VersionRehearsalResolver,
} from './rehearsals.resolver.js';
import { RehearsalsService } from './rehearsals.service.js';
import { RehearsalSettings } from './rehearsals.settings.js';
import { Rehearser } from './rehearser.js';

const services = [RehearsalsService, RehearsalStage, ImpactService];

@Module({
  imports: [
    PlatformModule,
    AgentsModule,
    VersionsModule,
    BuildsModule,
    SnapshotsModule,
    RunsModule,
    JournalModule,
    ExecutionModule,
  ],
  providers: [
    provideSettings(RehearsalSettings),
    Player,
    Rehearser,
    RehearsalJob,
    RehearsalRecords,
    ...services,
  ],
  exports: [Player, ...services],
})
export class RehearsalsModule {}

export const rehearsals: Feature = {
  module: RehearsalsModule,
  entities: [Rehearsal, RehearsalCase],
  resolvers: [RehearsalsResolver, CasesResolver, VersionRehearsalResolver, AgentPinsResolver, ImpactResolver],
};
