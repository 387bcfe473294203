import { Module } from '@nestjs/common';
import { provideRepositories } from '../platform/database/index.js';
import { PlatformModule, type Feature } from '../platform/index.js';
import { Agent } from './agent.entity.js';
import { AgentsResolver } from './agents.resolver.js';
import { AgentsService } from './agents.service.js';

@Module({
  imports: [PlatformModule],
  providers: [...provideRepositories(Agent), AgentsService],
  exports: [AgentsService],
})
export class AgentsModule {}

export const agents: Feature = { module: AgentsModule, entities: [Agent], resolvers: [AgentsResolver] };
