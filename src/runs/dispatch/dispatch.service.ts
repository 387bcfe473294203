import { Injectable } from '@nestjs/common';
import { authorize, Scope, type Caller } from '../../access/index.js';
import { AgentsService } from '../../agents/index.js';
import { FlagsService, VERSIONED_DISPATCH } from '../../flags/index.js';
import { Database } from '../../platform/database/index.js';
import { assertValid } from '../../platform/index.js';
import { SnapshotsService } from '../../snapshots/index.js';
import { RoutingService } from '../../versions/index.js';
import type { Run } from '../run.entity.js';
import { RunDispatchInput } from '../run.graphql.js';
import { RunSettings } from '../runs.settings.js';
import { WorkflowsService } from '../workflows/workflows.service.js';
import { NewRuns } from './new-runs.js';
import { paramsFor, readParams } from './run-params.js';
import { findRepeat, requestOf, workflowIn } from './run-request.js';

/** Starts runs: bind, then create. */
@Injectable()
export class DispatchService {
  constructor(
    private readonly database: Database,
    private readonly settings: RunSettings,
    private readonly flags: FlagsService,
    private readonly agents: AgentsService,
    private readonly routing: RoutingService,
    private readonly snapshots: SnapshotsService,
    private readonly workflows: WorkflowsService,
    private readonly newRuns: NewRuns,
  ) {}

  async dispatch(caller: Caller, input: RunDispatchInput): Promise<Run> {
    const workflow = workflowIn(input);
    if (workflow) return this.workflows.dispatch(caller, workflow, input);
    const agent = await this.agents.get(
      caller,
      { environment: input.environment, agent: input.agent ?? '' },
      Scope.RUN,
    );
    assertValid(RunDispatchInput, input);
    const { versionNumber, stickyKey } = input;
    // Whoever may only start runs gets what has been released, and nothing else.
    if (typeof versionNumber === 'number') authorize(caller, Scope.DEPLOY, agent.environment);
    const params = readParams(input.params, this.settings.maxParamsMib);
    const request = requestOf(caller, agent, input, params);
    // A repeat gets its run even if the version that is active by now would refuse its params.
    const earlier = await findRepeat(this.database, request);
    if (earlier) return earlier;
    const route = { versioned: await this.flags.isEnabled(VERSIONED_DISPATCH), versionNumber, stickyKey };
    return this.snapshots.pinning(agent.environment, async (pinned) => {
      const created = await this.routing.route(agent, route, async (binding) => {
        const checked = await paramsFor(agent.name, binding, pinned, params);
        const snapshotDigest = pinned?.snapshot.digest ?? null;
        return (sql) => this.newRuns.create(sql, { ...request, binding, snapshotDigest, params: checked });
      });
      return created ?? findRepeat(this.database, request);
    });
  }
}
