import { Module } from '@nestjs/common';
import { AccessModule } from '../access/index.js';
import { AgentsModule } from '../agents/index.js';
import { PlatformModule, provideSettings, type Feature } from '../platform/index.js';
import { Heartbeat, Turn, TurnLimit, WaitingWork } from '../platform/queue/index.js';
import { FleetResolver } from './fleet.resolver.js';
import { FleetService } from './fleet.service.js';
import { LimitsResolver } from './limits.resolver.js';
import { LimitsService } from './limits.service.js';
import { MetricsService, MetricsSettings } from './metrics.service.js';
import { ReadinessService } from './readiness.service.js';

const services = [FleetService, LimitsService, MetricsService, ReadinessService];

@Module({
  imports: [PlatformModule, AccessModule, AgentsModule],
  providers: [provideSettings(MetricsSettings), ...services],
  exports: services,
})
export class OperationsModule {}

export const operations: Feature = {
  module: OperationsModule,
  entities: [Heartbeat, Turn, TurnLimit, WaitingWork],
  resolvers: [FleetResolver, LimitsResolver],
};
