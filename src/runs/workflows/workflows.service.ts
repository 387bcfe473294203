import { Injectable } from '@nestjs/common';
import { authorize, Scope, type Caller } from '../../access/index.js';
import { AgentsService } from '../../agents/index.js';
import { FlagsService, VERSIONED_DISPATCH } from '../../flags/index.js';
import { Database } from '../../platform/database/index.js';
import { assertValid, DomainError, suggest, type Json, type JsonObject } from '../../platform/index.js';
import { Queue } from '../../platform/queue/index.js';
import { hostedAgentOf, type Hydrated, type Workflow } from '../../projects/index.js';
import { SnapshotsService } from '../../snapshots/index.js';
import { BindingsService, type Binding } from '../../versions/index.js';
import { NewRuns } from '../dispatch/new-runs.js';
import { checkInput, checkUndeclared, readParams } from '../dispatch/run-params.js';
import { findRepeat, requestOf } from '../dispatch/run-request.js';
import { RUN_LANE, shareOf, type Run, type RunSummary } from '../run.entity.js';
import { RunDispatchInput } from '../run.graphql.js';
import { RunSettings } from '../runs.settings.js';
import { Delegates } from './delegates.js';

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
    private readonly delegates: Delegates,
    private readonly newRuns: NewRuns,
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

  async stepsOf(caller: Caller, run: RunSummary): Promise<Workflow['steps']> {
    authorize(caller, Scope.READ, run.environment);
    if (run.agentId !== null || run.workflow === null || run.snapshotDigest === null) return [];
    return (await this.snapshots.hydrate(run.snapshotDigest)).graph.workflows[run.workflow]?.steps ?? [];
  }

  async dispatch(caller: Caller, workflow: string, input: RunDispatchInput): Promise<Run> {
    const environment = authorize(caller, Scope.RUN, input.environment);
    assertValid(RunDispatchInput, input);
    for (const field of ['versionNumber', 'stickyKey', 'session'] as const) {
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
        return (
          (await this.newRuns.create(this.database, { ...request, ...bound })) ??
          findRepeat(this.database, request)
        );
      })
    );
  }

  /** Checks the input, if there is one, and binds every code agent that the workflow names, or that those may start. */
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
    const ofSteps = new Map<string, Binding>();
    for (const name of new Set(names)) {
      const agent = await this.agents.get(caller, { environment: ref.environment, agent: name }, Scope.RUN);
      ofSteps.set(name, await this.bindings.bind(agent, versioned));
    }
    const reachable = await this.delegates.bind(ref.environment, pinned, ofSteps, versioned);
    const bindings = [...new Map([...ofSteps, ...reachable]).values()];
    return { workflow: ref.workflow, snapshotDigest: pinned.snapshot.digest, bindings, params };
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
