import { Module } from '@nestjs/common';
import { AccessModule } from '../access/index.js';
import { AgentsModule } from '../agents/index.js';
import { PlatformModule, provideSettings, type Feature } from '../platform/index.js';
import { ApprovalsModule, JournalModule, RevocationRow, RunsModule } from '../runs/index.js';
import { SnapshotsModule } from '../snapshots/index.js';
import { DecisionsResolver } from './decisions/decisions.resolver.js';
import { DecisionsService } from './decisions/decisions.service.js';
import { RepeatsService } from './decisions/repeats.service.js';
import { Gateway } from './gateway.service.js';
import { GatewaySettings } from './gateway.settings.js';
import { OverviewResolver } from './overview/overview.resolver.js';
import { RevocationsResolver } from './revocations/revocations.resolver.js';
import { RevocationsService } from './revocations/revocations.service.js';
import { Stragglers } from './session/stragglers.js';

const services = [Gateway, DecisionsService, RepeatsService, RevocationsService];

@Module({
  imports: [
    PlatformModule,
    AccessModule,
    AgentsModule,
    SnapshotsModule,
    RunsModule,
    JournalModule,
    ApprovalsModule,
  ],
  providers: [provideSettings(GatewaySettings), Stragglers, ...services],
  exports: services,
})
export class GatewayModule {}

export const gateway: Feature = {
  module: GatewayModule,
  entities: [RevocationRow],
  resolvers: [DecisionsResolver, RevocationsResolver, OverviewResolver],
};
