import { Module } from '@nestjs/common';
import { AgentsModule } from '../../agents/index.js';
import { provideRepositories } from '../../platform/database/index.js';
import { PlatformModule, provideSettings, type Feature } from '../../platform/index.js';
import { RunState } from './run-state.js';
import { StateEntryRow, StateScope } from './state.entity.js';
import { StateResolver } from './state.resolver.js';
import { StateService } from './state.service.js';
import { StateSettings } from './state.settings.js';

@Module({
  imports: [PlatformModule, AgentsModule],
  providers: [provideSettings(StateSettings), ...provideRepositories(StateScope), RunState, StateService],
  exports: [RunState, StateService],
})
export class StateModule {}

export const state: Feature = {
  module: StateModule,
  entities: [StateScope, StateEntryRow],
  resolvers: [StateResolver],
};
