import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/index.js';
import { PlatformModule, type Feature } from '../platform/index.js';
import { RunEnding, RunRollup } from './rollup.entity.js';
import { RollupsService } from './rollups.service.js';
import { AgentHealthResolver, StatsResolver } from './stats.resolver.js';
import { StatsService } from './stats.service.js';

@Module({
  imports: [PlatformModule, AgentsModule],
  providers: [RollupsService, StatsService],
  exports: [StatsService],
})
export class StatsModule {}

export const stats: Feature = {
  module: StatsModule,
  entities: [RunEnding, RunRollup],
  resolvers: [StatsResolver, AgentHealthResolver],
};
