import { Module } from '@nestjs/common';
import { AccessModule } from '../access/index.js';
import { AgentsModule } from '../agents/index.js';
import { FlagsModule } from '../flags/index.js';
import { provideRepositories } from '../platform/database/index.js';
import { PlatformModule, provideSettings, type Feature } from '../platform/index.js';
import { SnapshotsModule } from '../snapshots/index.js';
import { VersionsModule } from '../versions/index.js';
import { AttemptsService } from './attempts/attempts.service.js';
import { Endings } from './attempts/endings.js';
import { RunRequirements } from './attempts/run-requirements.js';
import { DispatchCheck } from './dispatch/dispatch-check.service.js';
import { DispatchService } from './dispatch/dispatch.service.js';
import { LocalDispatch } from './dispatch/local-dispatch.service.js';
import { NewRuns } from './dispatch/new-runs.js';
import { RepeatsService } from './dispatch/repeats.service.js';
import { RunnablesService } from './dispatch/runnables.service.js';
import { Sessions } from './dispatch/sessions.js';
import { JournalModule } from './journal/journal.module.js';
import { RunLog } from './logs/run-log.entity.js';
import { RunLogsService } from './logs/run-logs.service.js';
import { PublicUrl } from './public-url.js';
import { RunSnapshotResolver } from './run-snapshot.resolver.js';
import { RunRow } from './run.entity.js';
import { AgentRunsResolver, RunsResolver } from './runs.resolver.js';
import { RunsService } from './runs.service.js';
import { RunSettings } from './runs.settings.js';
import { RunWords } from './search/run-words.entity.js';
import { Wait } from './waits/wait.entity.js';
import { Waits } from './waits/waits.js';
import { ChildRunsService } from './workflows/child-runs.service.js';
import { Delegates } from './workflows/delegates.js';
import { FamilyBudgets } from './workflows/family-budgets.js';
import { RunBinding } from './workflows/run-binding.entity.js';
import { WorkflowsResolver } from './workflows/workflows.resolver.js';
import { WorkflowsService } from './workflows/workflows.service.js';

const services = [
  RunsService,
  RunLogsService,
  DispatchService,
  DispatchCheck,
  LocalDispatch,
  RepeatsService,
  RunnablesService,
  WorkflowsService,
  ChildRunsService,
  FamilyBudgets,
  AttemptsService,
  Endings,
  Waits,
  RunRequirements,
  PublicUrl,
];

@Module({
  imports: [
    PlatformModule,
    AccessModule,
    FlagsModule,
    AgentsModule,
    VersionsModule,
    SnapshotsModule,
    JournalModule,
  ],
  providers: [
    provideSettings(RunSettings),
    ...provideRepositories(RunRow),
    NewRuns,
    Sessions,
    Delegates,
    ...services,
  ],
  exports: [RunSettings, ...services],
})
export class RunsModule {}

export const runs: Feature = {
  module: RunsModule,
  entities: [RunRow, RunLog, RunBinding, RunWords, Wait],
  resolvers: [RunsResolver, RunSnapshotResolver, AgentRunsResolver, WorkflowsResolver],
};
