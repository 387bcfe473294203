import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/index.js';
import { ExecutionModule } from '../execution/index.js';
import { GatewayModule } from '../gateway/index.js';
import { PlatformModule, type Feature } from '../platform/index.js';
import { RehearsalsModule } from '../rehearsals/index.js';
import { RunsModule } from '../runs/index.js';
import { SnapshotsModule } from '../snapshots/index.js';
import { VersionsModule } from '../versions/index.js';
import { LocalReplaysService } from './local-replays.service.js';
import { LocalRunner } from './local-runner.js';
import { LocalRunsService } from './local-runs.service.js';

const services = [LocalRunsService, LocalReplaysService];

@Module({
  imports: [
    PlatformModule,
    AgentsModule,
    VersionsModule,
    SnapshotsModule,
    RunsModule,
    GatewayModule,
    ExecutionModule,
    RehearsalsModule,
  ],
  providers: [LocalRunner, ...services],
  exports: services,
})
export class LocalModule {}

export const local: Feature = { module: LocalModule, entities: [], resolvers: [] };
