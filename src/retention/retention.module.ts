import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/index.js';
import { PlatformModule, provideSettings, type Feature } from '../platform/index.js';
import { VersionsModule } from '../versions/index.js';
import { AgentDeletionsService } from './agent-deletions.service.js';
import { BodyCollector } from './body-collector.js';
import { HistoryCollector } from './history-collector.js';
import { ImageCollector } from './image-collector.js';
import { RetentionResolver } from './retention.resolver.js';
import { RetentionService } from './retention.service.js';
import { RetentionSettings } from './retention.settings.js';

@Module({
  imports: [PlatformModule, AgentsModule, VersionsModule],
  providers: [
    provideSettings(RetentionSettings),
    ImageCollector,
    HistoryCollector,
    BodyCollector,
    RetentionService,
    AgentDeletionsService,
  ],
  exports: [RetentionService, AgentDeletionsService],
})
export class RetentionModule {}

export const retention: Feature = { module: RetentionModule, entities: [], resolvers: [RetentionResolver] };
