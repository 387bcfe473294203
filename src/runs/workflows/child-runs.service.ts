import { Injectable } from '@nestjs/common';
import { In, Repository } from 'typeorm';
import { v7 as uuid } from 'uuid';
import { Agent } from '../../agents/index.js';
import { batchById, Database, InjectRepository } from '../../platform/database/index.js';
import { DomainError, type Json, type JsonObject } from '../../platform/index.js';
import type { Hydrated } from '../../projects/index.js';
import { AttemptsService } from '../attempts/attempts.service.js';
import { NewRuns } from '../dispatch/new-runs.js';
import { paramsFor, readParams } from '../dispatch/run-params.js';
import { AS_SUMMARY, RunRow, RunStatus, type Run, type RunSummary } from '../run.entity.js';
import { READ_STEP_OUTPUTS } from '../run.store.js';
import { RunSettings } from '../runs.settings.js';
import { RunBinding } from './run-binding.entity.js';

export interface NewChild {
  id: string;
  step: string;
  binding: RunBinding;
  params: JsonObject;
}

/** A workflow's attempt is over, and the end of a child will queue the next. Null is a child that exists already. */
export interface HandOff {
  status: RunStatus.RUNNING;
  child: NewChild | null;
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
    private readonly attempts: AttemptsService,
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
    return { id: uuid(), step: step.id, binding, params };
  }

  async handOff(parent: RunSummary, { child }: HandOff, log: string): Promise<void> {
    await this.attempts.log(parent, log);
    if (!child) return;
    const { id, attempt, environment, createdBy, workflow, snapshotDigest } = parent;
    const inherited = {
      environment,
      createdBy,
      workflow,
      snapshotDigest,
      parent: { id, attempt, step: child.step },
    };
    if (
      (await this.newRuns.create(this.database, { ...child, ...inherited })) ||
      (await this.attempts.mayContinue(parent))
    )
      return;
    // It was cancelled meanwhile. If it was taken over instead, this writes nothing.
    await this.attempts.finish(parent, { status: RunStatus.CANCELLED });
  }
}
