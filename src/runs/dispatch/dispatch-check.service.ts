import { Injectable } from '@nestjs/common';
import { authorize, Scope, type Caller } from '../../access/index.js';
import { AgentsService } from '../../agents/index.js';
import { FlagsService, VERSIONED_DISPATCH } from '../../flags/index.js';
import { Database } from '../../platform/database/index.js';
import { SnapshotsService } from '../../snapshots/index.js';
import { BindingsService } from '../../versions/index.js';
import { assertFilesFit, fileParamsOf } from '../files/file-params.js';
import { paramsFor, readParams } from './run-params.js';
import { workflowIn } from './run-request.js';
import type { RunDispatchInput } from '../run.graphql.js';
import { RunSettings } from '../runs.settings.js';
import { WorkflowsService } from '../workflows/workflows.service.js';

/** For what stores a request now, and dispatches it later. */
@Injectable()
export class DispatchCheck {
  constructor(
    private readonly database: Database,
    private readonly settings: RunSettings,
    private readonly flags: FlagsService,
    private readonly agents: AgentsService,
    private readonly bindings: BindingsService,
    private readonly snapshots: SnapshotsService,
    private readonly workflows: WorkflowsService,
  ) {}

  /** Refuses as a dispatch would, and starts nothing. Without `params`, it checks only what is to be run. */
  async check(caller: Caller, input: RunDispatchInput): Promise<void> {
    const environment = authorize(caller, Scope.RUN, input.environment);
    const workflow = workflowIn(input);
    const params = input.params === undefined ? null : readParams(input.params, this.settings.maxParamsMib);
    const pinned = await this.snapshots.current(environment);
    if (workflow) {
      await this.workflows.bind(caller, { environment, workflow }, pinned, params);
      return;
    }
    const agent = await this.agents.get(caller, { environment, agent: input.agent ?? '' }, Scope.RUN);
    const binding = await this.bindings.bind(agent, await this.flags.isEnabled(VERSIONED_DISPATCH));
    if (!params) return;
    const files = fileParamsOf(await paramsFor(agent.name, binding, pinned, params), binding.paramsSchema);
    await assertFilesFit(this.database, environment, files, this.settings.maxFileMib);
  }
}
