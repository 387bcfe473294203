import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import { Scope, type Caller } from '../access/index.js';
import { AgentsService } from '../agents/index.js';
import { FlagsService, VERSIONED_DISPATCH } from '../flags/index.js';
import {
  assertValid,
  canonicalJson,
  Database,
  DomainError,
  Queue,
  sha256,
  type JsonObject,
} from '../platform/index.js';
import { BindingsService, type Binding } from '../versions/index.js';
import { checkParams, readParams } from './run-params.js';
import { RUN_COLUMNS, RunQueued, type Run, type RunRow } from './run.entity.js';
import { RunDispatchInput } from './run.graphql.js';
import { RunSettings } from './runs.settings.js';

type Request = Pick<RunRow, 'environment' | 'createdBy' | 'idempotencyKey' | 'requestDigest'>;

/** Starts runs: bind, then create. */
@Injectable()
export class DispatchService {
  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly settings: RunSettings,
    private readonly flags: FlagsService,
    private readonly agents: AgentsService,
    private readonly bindings: BindingsService,
  ) {}

  async dispatch(caller: Caller, input: RunDispatchInput): Promise<Run> {
    const agent = await this.agents.get(
      caller,
      { environment: input.environment, agent: input.agent ?? '' },
      Scope.RUN,
    );
    assertValid(RunDispatchInput, input);
    const params = readParams(input.params, this.settings.maxParamsMib);
    const key = input.idempotencyKey;
    const request = {
      environment: agent.environment,
      createdBy: caller.actor,
      idempotencyKey: key ? sha256(JSON.stringify([agent.id, key])) : null,
      requestDigest: key ? sha256(canonicalJson(params)) : null,
    };
    // A repeat gets its run even if the version that is active by now would refuse its params.
    const earlier = await this.findRepeat(request);
    if (earlier) return earlier;
    const binding = await this.bindings.bind(agent, await this.flags.isEnabled(VERSIONED_DISPATCH));
    const run =
      (await this.create(request, binding, checkParams(binding.paramsSchema, params))) ??
      (await this.findRepeat(request));
    if (!run) throw new Error('A run with this idempotency key was created and then removed.');
    return run;
  }

  /** Null when a concurrent request with the same key was first. */
  private create(request: Request, binding: Binding, params: JsonObject): Promise<Run | null> {
    const { environment, createdBy, idempotencyKey, requestDigest } = request;
    return this.database.transaction(async (tx) => {
      const run = await tx.row<Run>(
        `insert into pawl.agent_runs
           (id, environment, agent_id, version_id, code, params, created_by, idempotency_key, request_digest)
         values ($1, $2, $3, $4, $5, $6, $7, $8, $9) on conflict do nothing returning ${RUN_COLUMNS}`,
        [
          uuid(),
          environment,
          binding.agentId,
          binding.versionId,
          binding.code,
          JSON.stringify(params),
          createdBy,
          idempotencyKey,
          requestDigest,
        ],
      );
      if (run) await this.queue.publish(tx, RunQueued, { runId: run.id });
      return run;
    });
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
