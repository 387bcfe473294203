import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import { batchById, Database, DomainError, type Json, type JsonObject } from '../../platform/index.js';
import { enqueue, Queue } from '../../platform/queue/index.js';
import type { Hydrated } from '../../projects/index.js';
import { AttemptsService, type Claim } from '../attempts.service.js';
import { Chain } from '../journal/chain.js';
import { paramsFor, readParams } from '../run-params.js';
import { RunQueued, RunStatus, SUMMARY_COLUMNS, type Run, type RunSummary } from '../run.entity.js';
import { RunSettings } from '../runs.settings.js';
import type { RunBinding } from './run-binding.entity.js';

export interface NewChild {
  id: string;
  step: string;
  binding: RunBinding;
  params: JsonObject;
  seal: string | null;
}

/** A workflow's attempt is over, and the end of a child will queue the next. Null is a child that exists already. */
export interface HandOff {
  status: RunStatus.RUNNING;
  child: NewChild | null;
}

export type StepRun = Pick<Run, 'id' | 'step' | 'status' | 'error' | 'finishedAt'>;

/** The lock makes a cancel either stop the child from being made, or see it. */
const CREATE = `
  insert into pawl.agent_runs
    (id, environment, created_by, workflow, snapshot_digest, parent_id, step, agent_id, version_id, code, params,
     journal_seal, requirements)
  select $3, environment, created_by, workflow, snapshot_digest, id, $5, $6, $7, $8, $9, $10,
    (select requirements from pawl.run_bindings where (run_id, agent_id) = ($1, $6))
  from pawl.agent_runs
  where id = $1 and attempt = $2 and status = 'RUNNING' and not cancel_requested for share
  returning ${enqueue('$4')}`;

/** The runs that a workflow's steps start. Its methods serve runs whose callers have been checked. */
@Injectable()
export class ChildRunsService {
  private readonly loadFamily = batchById(async (ids) => {
    const runs = await this.database.rows<RunSummary>(
      `select ${SUMMARY_COLUMNS} from pawl.agent_runs where parent_id = any($1) order by created_at`,
      [ids],
    );
    return ids.map((id) => ({ id, children: runs.filter(({ parentId }) => parentId === id) }));
  });

  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly settings: RunSettings,
    private readonly attempts: AttemptsService,
    private readonly chain: Chain,
  ) {}

  /** Oldest first. */
  async list(parentId: string): Promise<RunSummary[]> {
    return (await this.loadFamily(parentId))?.children ?? [];
  }

  resultsOf(parentId: string): Promise<StepRun[]> {
    return this.database.rows<StepRun>(
      'select id, step, status, error, finished_at from pawl.agent_runs where parent_id = $1',
      [parentId],
    );
  }

  outputsOf(parentId: string, steps: string[]): Promise<{ step: string; output: Json }[]> {
    return this.database.rows(
      'select step, output from pawl.agent_runs where parent_id = $1 and step = any($2)',
      [parentId, steps],
    );
  }

  /** Checks a step's params against the code that the workflow bound at dispatch. */
  async prepare(
    parentId: string,
    pinned: Hydrated,
    step: { id: string; agent: string },
    given: JsonObject,
  ): Promise<NewChild> {
    const binding = await this.database.row<RunBinding>(
      `select binding.* from pawl.run_bindings as binding join pawl.agents on id = agent_id
       where run_id = $1 and name = $2`,
      [parentId, step.agent],
    );
    if (!binding) throw new DomainError('PLATFORM_ERROR', `The run is bound to no code of "${step.agent}".`);
    const params = await paramsFor(
      step.agent,
      binding,
      pinned,
      readParams(given, this.settings.maxParamsMib),
    );
    const id = uuid();
    return { id, step: step.id, binding, params, seal: this.chain.firstSeal(id, pinned.snapshot.digest) };
  }

  async handOff(parent: Claim, { child }: HandOff, log: string): Promise<void> {
    await this.attempts.log(parent, log);
    if (!child) return;
    const { environment, workflow } = parent;
    const { agentId, versionId, code } = child.binding;
    const created = await this.database.execute(CREATE, [
      parent.id,
      parent.attempt,
      child.id,
      this.queue.jobsOf(RunQueued, {
        runId: child.id,
        environment,
        agentId,
        versionId,
        workflow,
        standing: 'accepted',
      }),
      child.step,
      agentId,
      versionId,
      code,
      JSON.stringify(child.params),
      child.seal,
    ]);
    // It was cancelled meanwhile. If it was taken over instead, this writes nothing.
    if (!created) await this.attempts.finish(parent, { status: RunStatus.CANCELLED });
  }
}
