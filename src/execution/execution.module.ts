import { Module } from '@nestjs/common';
import { AccessModule } from '../access/index.js';
import { BuildsModule } from '../builds/index.js';
import { GatewayModule } from '../gateway/index.js';
import { PlatformModule, provideSettings, type Feature } from '../platform/index.js';
import { FilesModule, RunsModule } from '../runs/index.js';
import { SandboxModule } from '../sandbox/index.js';
import { SnapshotsModule } from '../snapshots/index.js';
import { VersionsModule } from '../versions/index.js';
import { CodeAgentRunner } from './code-agent.runner.js';
import { Interludes } from './interludes.js';
import { Provisions } from './provisions.js';
import { RunNeeds } from './run-needs.js';
import { RunJob } from './run.job.js';
import { WarmStarts } from './warm-starts.js';
import { ModelLoopRunner, ModelLoopSettings } from './workflows/model-loop.runner.js';
import { WorkflowRunner } from './workflows/workflow.runner.js';

@Module({
  imports: [
    PlatformModule,
    AccessModule,
    SandboxModule,
    VersionsModule,
    BuildsModule,
    SnapshotsModule,
    RunsModule,
    FilesModule,
    GatewayModule,
  ],
  providers: [
    provideSettings(ModelLoopSettings),
    CodeAgentRunner,
    Provisions,
    WarmStarts,
    ModelLoopRunner,
    WorkflowRunner,
    Interludes,
    RunNeeds,
    RunJob,
  ],
  exports: [CodeAgentRunner, Provisions],
})
export class ExecutionModule {}

export const execution: Feature = { module: ExecutionModule, entities: [], resolvers: [] };
