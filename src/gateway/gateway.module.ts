import { Module } from '@nestjs/common';
import { AccessModule } from '../access/index.js';
import { AgentsModule } from '../agents/index.js';
import { PlatformModule, provideSettings, type Feature } from '../platform/index.js';
import {
  ApprovalsModule,
  FilesModule,
  JournalModule,
  RunsModule,
  StateModule,
  WaitsModule,
} from '../runs/index.js';
import { SnapshotsModule } from '../snapshots/index.js';
import { Tokens } from './auth/tokens.js';
import { DecisionsResolver } from './decisions/decisions.resolver.js';
import { DecisionsService } from './decisions/decisions.service.js';
import { SecondKey } from './decisions/second-key.js';
import { Gateway } from './gateway.service.js';
import { GatewaySettings } from './gateway.settings.js';
import { LiveMembers } from './members/live-members.js';
import { Members } from './members/member.js';
import { OverviewResolver } from './overview/overview.resolver.js';
import { Stragglers } from './attempt/stragglers.js';

const services = [Gateway, DecisionsService];

@Module({
  imports: [
    PlatformModule,
    AccessModule,
    AgentsModule,
    SnapshotsModule,
    RunsModule,
    JournalModule,
    FilesModule,
    StateModule,
    ApprovalsModule,
    WaitsModule,
  ],
  providers: [
    SecondKey,
    provideSettings(GatewaySettings),
    Stragglers,
    Tokens,
    { provide: Members, useClass: LiveMembers },
    ...services,
  ],
  exports: services,
})
export class GatewayModule {}

export const gateway: Feature = {
  module: GatewayModule,
  entities: [],
  resolvers: [DecisionsResolver, OverviewResolver],
};
