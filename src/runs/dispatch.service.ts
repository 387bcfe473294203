import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import { authorize, Scope, type Caller } from '../access/index.js';
import { AgentsService } from '../agents/index.js';
import { FlagsService, VERSIONED_DISPATCH } from '../flags/index.js';
import {
  assertValid,
  canonicalJson,
  Database,
  DomainError,
  enqueue,
  prepared,
  Queue,
  sha256,
  throwFaults,
  type JsonObject,
  type Sql,
} from '../platform/index.js';
import { checkAgentInput, isCurrentSnapshot, SnapshotsService } from '../snapshots/index.js';
import { RoutingService, type Binding } from '../versions/index.js';
import { checkParams, readParams } from './run-params.js';
import { RUN_COLUMNS, RunQueued, type Run, type RunRow } from './run.entity.js';
import { RunDispatchInput } from './run.graphql.js';
import { RunSettings } from './runs.settings.js';

type Request = Pick<RunRow, 'environment' | 'createdBy' | 'idempotencyKey' | 'requestDigest'>;

/** The run, its binding and its job commit together, and only while its snapshot is the current one. */
const CREATE = prepared(
  `insert into pawl.agent_runs
     (id, environment, created_by, idempotency_key, request_digest, agent_id, version_id, code, params,
      snapshot_digest, canary)
   select $1, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12 where ${isCurrentSnapshot('$3', '$11')}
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
  ) {}

  async dispatch(caller: Caller, input: RunDispatchInput): Promise<Run> {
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
    const key = input.idempotencyKey;
    const request = {
      environment: agent.environment,
      createdBy: caller.actor,
      idempotencyKey: key ? sha256(JSON.stringify([agent.id, key])) : null,
      requestDigest: key ? sha256(canonicalJson(params) + (versionNumber ?? '')) : null,
    };
    // A repeat gets its run even if the version that is active by now would refuse its params.
    const earlier = await this.findRepeat(request);
    if (earlier) return earlier;
    const route = { versioned: await this.flags.isEnabled(VERSIONED_DISPATCH), versionNumber, stickyKey };
    return this.snapshots.pinning(agent.environment, async (pinned) => {
      const created = await this.routing.route(agent, route, (binding) => {
        const checked = checkParams(binding.paramsSchema, params);
        throwFaults(checkAgentInput(pinned, agent.name, checked));
        return (sql) => this.create(sql, request, binding, pinned?.snapshot.digest ?? null, checked);
      });
      return created ?? this.findRepeat(request);
    });
  }

  /** Null when a concurrent request with the same key was first, or the snapshot is no longer current. */
  private create(
    sql: Sql,
    request: Request,
    binding: Binding,
    snapshotDigest: string | null,
    params: JsonObject,
  ): Promise<Run | null> {
    const runId = uuid();
    return sql.row<Run>(CREATE, [
      runId,
      this.queue.jobsOf(RunQueued, { runId }),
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
    ]);
  }

  private async findRepeat({ environment, idempotencyKey, requestDigest }: Request): Promise<Run | null> {
    if (!idempotencyKey) return null;
    const run = await this.database.row<Run & Pick<RunRow, 'requestDigest'>>(
      `select ${RUN_COLUMNS}, request_digest from pawl.agent_runs where environment = $1 and idempotency_key = $2`,
      [environment, idempotencyKey],
    );
    if (!run || run.requestDigest === requestDigest) return run;
    throw new DomainError(
      'IDEMPOTENCY_CONFLICT',
      `This key started run ${run.id} with other params. Use a new key.`,
      {
        field: 'idempotencyKey',
      },
    );
  }
}
