import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import { authorize, Scope, type Caller } from '../access/index.js';
import { AgentsService } from '../agents/index.js';
import { FlagsService, VERSIONED_DISPATCH } from '../flags/index.js';
import { assertValid, Database, prepared, type JsonObject, type Sql } from '../platform/index.js';
import { enqueue, explainFullBacklog, Queue } from '../platform/queue/index.js';
import { isCurrentSnapshot, SnapshotsService } from '../snapshots/index.js';
import { requirementsToPin, RoutingService, type Binding } from '../versions/index.js';
import { Chain } from './journal/chain.js';
import { paramsFor, readParams } from './run-params.js';
import { findRepeat, requestOf, workflowIn, type RunRequest } from './run-request.js';
import { RUN_COLUMNS, RunQueued, type Run } from './run.entity.js';
import { RunDispatchInput } from './run.graphql.js';
import { RunSettings } from './runs.settings.js';
import { WorkflowsService } from './workflows/workflows.service.js';

/** The run, its binding and its job commit together, and only while its snapshot is the current one. */
const CREATE = prepared(
  `insert into pawl.agent_runs
     (id, environment, created_by, idempotency_key, request_digest, agent_id, version_id, code, params,
      snapshot_digest, canary, journal_seal, requirements)
   select $1, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, ${requirementsToPin('$7', '$14', '$9')}
   where ${isCurrentSnapshot('$3', '$11')}
   on conflict do nothing
   returning ${RUN_COLUMNS}, ${enqueue('$2')} as jobs`,
);

/** Starts runs: bind, then create. */
@Injectable()
export class DispatchService {
  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly settings: RunSettings,
    private readonly flags: FlagsService,
    private readonly agents: AgentsService,
    private readonly routing: RoutingService,
    private readonly snapshots: SnapshotsService,
    private readonly workflows: WorkflowsService,
    private readonly chain: Chain,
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
        return (sql) => this.create(sql, request, binding, pinned?.snapshot.digest ?? null, checked);
      });
      return created ?? findRepeat(this.database, request);
    });
  }

  /** Null when a concurrent request with the same key was first, or the snapshot is no longer current. */
  private create(
    sql: Sql,
    request: RunRequest,
    binding: Binding,
    snapshotDigest: string | null,
    params: JsonObject,
  ): Promise<Run | null> {
    const runId = uuid();
    return sql
      .row<Run>(CREATE, [
        runId,
        this.queue.jobsOf(RunQueued, {
          runId,
          environment: request.environment,
          agentId: binding.agentId,
          versionId: binding.versionId,
        }),
        request.environment,
        request.createdBy,
        request.idempotencyKey,
        request.requestDigest,
        binding.agentId,
        binding.versionId,
        binding.code,
        JSON.stringify(params),
        snapshotDigest,
        binding.canary ?? false,
        this.chain.firstSeal(runId, snapshotDigest),
        binding.originId,
      ])
      .catch(explainFullBacklog);
  }
}
