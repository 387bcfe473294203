import { Injectable } from '@nestjs/common';
import { In, Repository } from 'typeorm';
import { v7 as uuid } from 'uuid';
import { Agent } from '../../agents/index.js';
import { batchById, Database, InjectRepository } from '../../platform/database/index.js';
import { DomainError, type Json, type JsonObject } from '../../platform/index.js';
import type { Hydrated } from '../../projects/index.js';
import { lockRun } from '../attempts/parking.js';
import { NewRuns } from '../dispatch/new-runs.js';
import { paramsFor, readParams } from '../dispatch/run-params.js';
import { assertFilesFit, fileParamsOf } from '../files/file-params.js';
import { AS_SUMMARY, RunRow, type Run, type RunSummary } from '../run.entity.js';
import { READ_STEP_OUTPUTS } from '../run.store.js';
import { RunSettings } from '../runs.settings.js';
import { WaitKind } from '../waits/wait.entity.js';
import { Waits } from '../waits/waits.js';
import { RunBinding } from './run-binding.entity.js';

export interface NewChild {
  id: string;
  step: string;
  binding: RunBinding;
  params: JsonObject;
}

export type StepRun = Pick<Run, 'id' | 'step' | 'status' | 'error' | 'finishedAt'>;

/** The runs that a workflow's steps start. Its methods serve runs whose callers have been checked. */
@Injectable()
export class ChildRunsService {
  private readonly loadFamily = batchById(async (ids) => {
    const runs = await this.runs.find({
      select: AS_SUMMARY,
      where: { parentId: In(ids) },
      order: { createdAt: 'ASC' },
    });
    return ids.map((id) => ({ id, children: runs.filter(({ parentId }) => parentId === id) }));
  });

  constructor(
    @InjectRepository(RunRow) private readonly runs: Repository<RunSummary>,
    @InjectRepository(RunBinding) private readonly bindings: Repository<RunBinding>,
    private readonly database: Database,
    private readonly settings: RunSettings,
    private readonly waits: Waits,
    private readonly newRuns: NewRuns,
  ) {}

  /** Oldest first. */
  async list(parentId: string): Promise<RunSummary[]> {
    return (await this.loadFamily(parentId))?.children ?? [];
  }

  resultsOf(parentId: string): Promise<StepRun[]> {
    return this.runs.find({ select: AS_SUMMARY, where: { parentId } });
  }

  outputsOf(parentId: string, steps: string[]): Promise<{ step: string; output: Json }[]> {
    return this.database.rows(READ_STEP_OUTPUTS, { parentId, steps });
  }

  /** Checks a step's params against the code that the workflow bound at dispatch. */
  async prepare(
    parentId: string,
    pinned: Hydrated,
    step: { id: string; agent: string },
    given: JsonObject,
  ): Promise<NewChild> {
    const binding = await this.bindings
      .createQueryBuilder('binding')
      .innerJoin(Agent, 'agent', 'agent.id = binding.agentId and agent.name = :agent', step)
      .where({ runId: parentId })
      .getOne();
    if (!binding) throw new DomainError('PLATFORM_ERROR', `The run is bound to no code of "${step.agent}".`);
    const params = await paramsFor(
      step.agent,
      binding,
      pinned,
      readParams(given, this.settings.maxParamsMib),
    );
    const files = fileParamsOf(params, binding.paramsSchema);
    await assertFilesFit(this.database, pinned.snapshot.environment, files, this.settings.maxFileMib);
    return { id: uuid(), step: step.id, binding, params };
  }

  /** The child and the wait for it commit together. Nothing is written for a parent that has been stopped. */
  async startStep(parent: RunSummary, child: NewChild): Promise<void> {
    const { environment, createdBy, workflow, snapshotDigest } = parent;
    const inherited = {
      environment,
      createdBy,
      workflow,
      snapshotDigest,
      parent: { ...parent, step: child.step },
    };
    await this.database.transaction(async (tx) => {
      const run = await lockRun(tx, parent.id);
      if (!run || !(await this.newRuns.create(tx, { ...child, ...inherited }))) return;
      await this.waits.openIn(tx, run, {
        kind: WaitKind.CHILD,
        call: null,
        uses: `step.${child.step}`,
        subject: child.id,
      });
    });
  }
}
