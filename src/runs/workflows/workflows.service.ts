import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import { authorize, Scope, type Caller } from '../../access/index.js';
import { AgentsService } from '../../agents/index.js';
import { FlagsService, VERSIONED_DISPATCH } from '../../flags/index.js';
import {
  assertValid,
  Database,
  DomainError,
  prepared,
  suggest,
  type Json,
  type JsonObject,
} from '../../platform/index.js';
import { enqueue, explainFullBacklog, Queue } from '../../platform/queue/index.js';
import { hostedAgentOf, type Hydrated, type Workflow } from '../../projects/index.js';
import { isCurrentSnapshot, SnapshotsService } from '../../snapshots/index.js';
import { BindingsService, requirementsToPin, type Binding } from '../../versions/index.js';
import { Chain } from '../journal/chain.js';
import { checkInput, checkUndeclared, readParams } from '../run-params.js';
import { findRepeat, requestOf, type RunRequest } from '../run-request.js';
import { RUN_COLUMNS, RUN_LANE, RunQueued, shareOf, type Run } from '../run.entity.js';
import { RunDispatchInput } from '../run.graphql.js';
import { RunSettings } from '../runs.settings.js';

interface WorkflowRef {
  environment: string;
  workflow: string;
}

/** All that a workflow's run is tied to for its whole life. */
interface Bound {
  workflow: string;
  snapshotDigest: string;
  bindings: Binding[];
  params: JsonObject | null;
}

export type NamedWorkflow = Workflow & { name: string; inputSchema: Json };

/** The run, its bindings and its job commit together, and only while its snapshot is the current one. */
const CREATE = prepared(
  `with created as (
     insert into pawl.agent_runs
       (id, environment, created_by, idempotency_key, request_digest, workflow, params, snapshot_digest, journal_seal)
     select $1, $3, $4, $5, $6, $7, $8, $9, $14 where ${isCurrentSnapshot('$3', '$9')}
     on conflict do nothing returning ${RUN_COLUMNS}
   ), bound as (
     insert into pawl.run_bindings (run_id, agent_id, version_id, code, params_schema, requirements)
     select id, b.agent_id, b.version_id, b.code, b.params_schema, ${requirementsToPin('b.agent_id', 'b.origin_id', 'b.code')}
     from created, unnest($10::uuid[], $11::uuid[], $12::text[], $13::json[], $15::uuid[])
       as b (agent_id, version_id, code, params_schema, origin_id))
   select *, ${enqueue('$2')} as jobs from created`,
);

/** Lists the current snapshot's workflows, and starts their runs. */
@Injectable()
export class WorkflowsService {
  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly settings: RunSettings,
    private readonly flags: FlagsService,
    private readonly agents: AgentsService,
    private readonly bindings: BindingsService,
    private readonly snapshots: SnapshotsService,
    private readonly chain: Chain,
  ) {}

  async list(caller: Caller, environment?: string | null): Promise<NamedWorkflow[]> {
    const current = await this.snapshots.current(authorize(caller, Scope.READ, environment));
    if (!current) return [];
    return Object.entries(current.graph.workflows).map(([name, workflow]) => ({
      ...workflow,
      name,
      inputSchema: current.validator.document(workflow.input?.schema),
    }));
  }

  async dispatch(caller: Caller, workflow: string, input: RunDispatchInput): Promise<Run> {
    const environment = authorize(caller, Scope.RUN, input.environment);
    assertValid(RunDispatchInput, input);
    for (const field of ['versionNumber', 'stickyKey'] as const) {
      if ((input[field] ?? null) === null) continue;
      throw new DomainError(
        'INVALID_INPUT',
        `A workflow binds the active versions, so it takes no ${field}.`,
        { field },
      );
    }
    const params = readParams(input.params, this.settings.maxParamsMib);
    const request = requestOf(caller, { environment, id: `workflow:${workflow}` }, input, params);
    return (
      (await findRepeat(this.database, request)) ??
      this.snapshots.pinning(environment, async (pinned) => {
        const bound = await this.bind(caller, { environment, workflow }, pinned, params);
        // Once the workflow is accepted, so are its children. This is where their agents' backlogs can refuse them.
        const lines = bound.bindings.map(({ agentId }) => ({
          lane: RUN_LANE,
          ...shareOf({ environment, agentId }),
        }));
        await this.queue.assertRoom(this.database, lines);
        return (await this.create(request, bound)) ?? findRepeat(this.database, request);
      })
    );
  }

  /** Checks the input, if there is one, and binds every code agent that the workflow names. */
  async bind(
    caller: Caller,
    ref: WorkflowRef,
    pinned: Hydrated | null,
    input: JsonObject | null,
  ): Promise<Bound> {
    const workflow = pinned?.graph.workflows[ref.workflow];
    if (!workflow) throw notFound(ref.workflow, pinned);
    const params = input && (await checkInput(pinned, workflow, checkUndeclared(input)));
    const names = workflow.steps.flatMap(({ agent }) =>
      agent && hostedAgentOf(pinned.graph, agent) ? agent : [],
    );
    const versioned = await this.flags.isEnabled(VERSIONED_DISPATCH);
    const bindings = await Promise.all(
      [...new Set(names)].map(async (agent) =>
        this.bindings.bind(
          await this.agents.get(caller, { environment: ref.environment, agent }, Scope.RUN),
          versioned,
        ),
      ),
    );
    return { workflow: ref.workflow, snapshotDigest: pinned.snapshot.digest, bindings, params };
  }

  /** Null when a concurrent request with the same key was first, or the snapshot is no longer current. */
  private create(request: RunRequest, bound: Bound): Promise<Run | null> {
    const { environment, createdBy, idempotencyKey, requestDigest } = request;
    const { workflow, snapshotDigest, bindings, params } = bound;
    const event = { runId: uuid(), environment, agentId: null, versionId: null, workflow };
    return this.database
      .row<Run>(CREATE, [
        event.runId,
        this.queue.jobsOf(RunQueued, event),
        environment,
        createdBy,
        idempotencyKey,
        requestDigest,
        workflow,
        JSON.stringify(params),
        snapshotDigest,
        bindings.map(({ agentId }) => agentId),
        bindings.map(({ versionId }) => versionId),
        bindings.map(({ code }) => code),
        bindings.map(({ paramsSchema }) => JSON.stringify(paramsSchema)),
        this.chain.firstSeal(event.runId, snapshotDigest),
        bindings.map(({ originId }) => originId),
      ])
      .catch(explainFullBacklog);
  }
}

function notFound(name: string, pinned: Hydrated | null): DomainError {
  const advice = pinned
    ? suggest(name, Object.keys(pinned.graph.workflows))
    : 'Apply a project that has it: pawl apply';
  return new DomainError(
    'WORKFLOW_NOT_FOUND',
    `There is no workflow "${name}" in this environment. ${advice}`,
    {
      field: 'workflow',
    },
  );
}
