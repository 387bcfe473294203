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
import { Delegates } from '../workflows/delegates.js';
import { WorkflowsService } from '../workflows/workflows.service.js';
import { NewRuns } from './new-runs.js';
import { paramsFor, readParams } from './run-params.js';
import { findRepeat, requestOf, workflowIn } from './run-request.js';
import { Sessions } from './sessions.js';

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
    private readonly delegates: Delegates,
    private readonly newRuns: NewRuns,
    private readonly sessions: Sessions,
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
    const { versionNumber, session, stickyKey } = input;
    // Whoever may only start runs gets what has been released, and nothing else.
    if (typeof versionNumber === 'number') authorize(caller, Scope.DEPLOY, agent.environment);
    const params = readParams(input.params, this.settings.maxParamsMib);
    const request = requestOf(caller, agent, input, params);
    // A repeat gets its run even if the version that is active by now would refuse its params.
    const earlier = await findRepeat(this.database, request);
    if (earlier) return earlier;
    const versioned = await this.flags.isEnabled(VERSIONED_DISPATCH);
    const line = session && { agentId: agent.id, session };
    const isRouted = versioned && typeof versionNumber !== 'number';
    return this.snapshots.pinning(agent.environment, async (pinned) => {
      const side = line && isRouted ? await this.sessions.sideOf(line) : null;
      const route = { versioned, versionNumber, stickyKey: stickyKey ?? session, side };
      const created = await this.routing.route(agent, route, async (binding) => {
        const checked = await paramsFor(agent.name, binding, pinned, params);
        const snapshotDigest = pinned?.snapshot.digest ?? null;
        const own = new Map([[agent.name, binding]]);
        const reachable = await this.delegates.bind(agent.environment, pinned, own, route.versioned);
        const run = {
          ...request,
          binding,
          bindings: [...reachable.values()],
          snapshotDigest,
          params: checked,
        };
        return (sql) => (line ? this.sessions.join(sql, line, run, isRouted) : this.newRuns.create(sql, run));
      });
      return created ?? findRepeat(this.database, request);
    });
  }
}
