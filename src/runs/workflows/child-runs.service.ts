import { Injectable } from '@nestjs/common';
import { Repository } from 'typeorm';
import { v7 as uuid } from 'uuid';
import { batchById, Database, InjectRepository, type Sql } from '../../platform/database/index.js';
import { DomainError, type Json, type JsonObject } from '../../platform/index.js';
import type { Hydrated } from '../../projects/index.js';
import { lockRun } from '../attempts/parking.store.js';
import { NewRuns } from '../dispatch/new-runs.js';
import { paramsFor, readParams } from '../dispatch/run-params.js';
import { assertFilesFit, fileParamsOf } from '../files/file-params.js';
import { AS_SUMMARY, RunRow, type Run, type RunSummary } from '../run.entity.js';
import { READ_STEP_OUTPUTS } from '../run.store.js';
import { RunSettings } from '../runs.settings.js';
import { WaitKind } from '../waits/wait.entity.js';
import { Waits } from '../waits/waits.js';
import { COUNT_CHILD, FIND_BINDING, READ_CHILDREN } from './family.store.js';
import type { RunBinding } from './run-binding.entity.js';

const MAX_DEPTH = 10;
/** Of those that `list` gives. A workflow has no more steps. */
export const MAX_LISTED_CHILDREN = 1000;

export interface NewChild {
  id: string;
  binding: Pick<RunBinding, 'agentId' | 'versionId' | 'code' | 'paramsSchema'>;
  params: JsonObject;
}

export type StepRun = Pick<Run, 'id' | 'step' | 'status' | 'error' | 'finishedAt'>;

/** The runs that a workflow's steps and an agent's code start. Its methods serve runs whose callers have been checked. */
@Injectable()
export class ChildRunsService {
  private readonly loadFamily = batchById(async (ids) => {
    const runs = await this.database.rows(READ_CHILDREN, { ids, limit: MAX_LISTED_CHILDREN });
    return ids.map((id) => ({ id, children: runs.filter(({ parentId }) => parentId === id) }));
  });

  constructor(
    @InjectRepository(RunRow) private readonly runs: Repository<RunSummary>,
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

  isChildOf({ id: parentId }: RunSummary, id: string): Promise<boolean> {
    return this.runs.existsBy({ id, parentId });
  }

  /** Checks a child's params against the code that its family bound at dispatch. */
  async prepare(parent: RunSummary, pinned: Hydrated, agent: string, given: unknown): Promise<NewChild> {
    if (parent.lineage.length >= MAX_DEPTH)
      throw new DomainError('LIMIT_EXCEEDED', `Children can be nested ${MAX_DEPTH} deep.`);
    const binding = await this.database.row(FIND_BINDING, { ...parent, rootId: rootOf(parent), agent });
    if (!binding) {
      const message = `"${agent}" had no code to run when this run was dispatched. Deploy it, or restore it if it is archived.`;
      throw new DomainError('NOT_DEPLOYED', message);
    }
    const params = await paramsFor(agent, binding, pinned, readParams(given, this.settings.maxParamsMib));
    const files = fileParamsOf(params, binding.paramsSchema);
    await assertFilesFit(this.database, parent.environment, files, this.settings.maxFileMib);
    return { id: uuid(), binding, params };
  }

  /** For the transaction that journals the start. */
  async start(tx: Sql, parent: RunSummary, child: NewChild): Promise<void> {
    const max = this.settings.maxChildren;
    if (
      (await tx.execute(COUNT_CHILD, { rootId: rootOf(parent), agentId: child.binding.agentId, max })) === 0
    ) {
      const message = `A run and those below it can start ${max} children in all (PAWL_MAX_CHILDREN).`;
      throw new DomainError('LIMIT_EXCEEDED', message);
    }
    if (!(await this.create(tx, parent, child, null)))
      throw new DomainError('RUN_ENDED', 'The run was cancelled.');
  }

  /** The child and the wait for it commit together. Nothing is written for a parent that has been stopped. */
  async startStep(parent: RunSummary, step: string, child: NewChild): Promise<void> {
    await this.database.transaction(async (tx) => {
      const run = await lockRun(tx, parent.id);
      if (!run || !(await this.create(tx, parent, child, step))) return;
      await this.waits.openIn(tx, run, {
        kind: WaitKind.CHILD,
        call: null,
        uses: `step.${step}`,
        subject: child.id,
      });
    });
  }

  private create(tx: Sql, parent: RunSummary, child: NewChild, step: string | null): Promise<Run | null> {
    const { environment, createdBy, workflow, snapshotDigest } = parent;
    return this.newRuns.create(tx, {
      ...child,
      environment,
      createdBy,
      workflow,
      snapshotDigest,
      parent: { ...parent, step },
    });
  }
}

const rootOf = ({ id, lineage }: RunSummary): string => lineage[0] ?? id;
