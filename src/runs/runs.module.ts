import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/index.js';
import { FlagsModule } from '../flags/index.js';
import { PlatformModule, provideSettings, type Feature } from '../platform/index.js';
import { SnapshotsModule } from '../snapshots/index.js';
import { VersionsModule } from '../versions/index.js';
import { AttemptsService } from './attempts.service.js';
import { DispatchCheck } from './dispatch-check.service.js';
import { DispatchService } from './dispatch.service.js';
import { JournalModule } from './journal/journal.module.js';
import { RunLog } from './run-log.entity.js';
import { RunLogsService } from './run-logs.service.js';
import { RunSnapshotResolver } from './run-snapshot.resolver.js';
import { RunRow } from './run.entity.js';
import { AgentRunsResolver, RunsResolver } from './runs.resolver.js';
import { RunsService } from './runs.service.js';
import { RunSettings } from './runs.settings.js';
import { ChildRunsService } from './workflows/child-runs.service.js';
import { RunBinding } from './workflows/run-binding.entity.js';
import { WorkflowsResolver } from './workflows/workflows.resolver.js';
import { WorkflowsService } from './workflows/workflows.service.js';

const services = [
  RunsService,
  RunLogsService,
  DispatchService,
  DispatchCheck,
  WorkflowsService,
  ChildRunsService,
  AttemptsService,
];

@Module({
  imports: [PlatformModule, FlagsModule, AgentsModule, VersionsModule, SnapshotsModule, JournalModule],
  providers: [provideSettings(RunSettings), ...services],
  exports: [RunSettings, ...services],
})
export class RunsModule {}

export const runs: Feature = {
  module: RunsModule,
  entities: [RunRow, RunLog, RunBinding],
  resolvers: [RunsResolver, RunSnapshotResolver, AgentRunsResolver, WorkflowsResolver],
};
