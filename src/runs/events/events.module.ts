import { Module } from '@nestjs/common';
import { AccessModule } from '../../access/index.js';
import { provideRepositories } from '../../platform/database/index.js';
import { PlatformModule, type Feature } from '../../platform/index.js';
import { RunsModule } from '../runs.module.js';
import { RunEventRow } from './run-event.entity.js';
import { RunEventsResolver } from './run-events.resolver.js';
import { RunEventsService } from './run-events.service.js';
import { StreamTokens } from './stream-tokens.js';

@Module({
  imports: [PlatformModule, AccessModule, RunsModule],
  providers: [...provideRepositories(RunEventRow), RunEventsService, StreamTokens],
  exports: [RunEventsService, StreamTokens],
})
export class EventsModule {}

export const events: Feature = {
  module: EventsModule,
  entities: [RunEventRow],
  resolvers: [RunEventsResolver],
};
