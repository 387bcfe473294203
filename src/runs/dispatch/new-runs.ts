import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import type { Sql } from '../../platform/database/index.js';
import type { JsonObject } from '../../platform/index.js';
import { explainFullBacklog, Queue } from '../../platform/queue/index.js';
import type { Binding } from '../../versions/index.js';
import { assertFilesFit, fileParamsOf } from '../files/file-params.js';
import { Chain } from '../journal/chain.js';
import { RunQueued, type Run, type RunRow } from '../run.entity.js';
import { RunSettings } from '../runs.settings.js';
import { CREATE_RUN } from './new-run.store.js';
import type { RunRequest } from './run-request.js';

export interface NewRun
  extends
    Pick<RunRequest, 'environment' | 'createdBy'>,
    Partial<Pick<RunRequest, 'sponsors' | 'idempotencyKey' | 'requestDigest'>> {
  id?: string;
  snapshotDigest: string | null;
  params: JsonObject | null;
  workflow?: string | null;
  session?: string;
  waitsForSession?: boolean;
  /** For a run on its author's machine, which gets no job: how long it is held at first. */
  heldSeconds?: number;
  /** An agent's run is bound to its code, and any run to the code of all that it may start. */
  binding?: Pick<Binding, 'agentId' | 'versionId' | 'code'> & Partial<Binding>;
  bindings?: Binding[];
  /** The attempt that starts it, and the step that it carries out. */
  parent?: Pick<RunRow, 'id' | 'attempt' | 'lineage' | 'step' | 'local'>;
}

/** The one place where a run comes into being. */
@Injectable()
export class NewRuns {
  constructor(
    private readonly queue: Queue,
    private readonly chain: Chain,
    private readonly settings: RunSettings,
  ) {}

  /** Null when the same request or step was first, the snapshot is no longer current, or the parent has been stopped. */
  async create(
    sql: Sql,
    { id = uuid(), workflow = null, binding, bindings = [], parent, ...run }: NewRun,
  ): Promise<Run | null> {
    const { agentId = null, versionId = null, code, originId, canary = false } = binding ?? {};
    const { environment, snapshotDigest, sponsors, idempotencyKey, requestDigest } = run;
    const { session, waitsForSession = false, heldSeconds } = run;
    const isHeld = heldSeconds !== undefined;
    const lineage = parent ? [...parent.lineage, parent.id] : [];
    const standing = parent && 'accepted';
    const files = fileParamsOf(run.params, binding ? (binding.paramsSchema ?? null) : 'any');
    if (binding) await assertFilesFit(sql, environment, files, this.settings.maxFileMib);
    return sql
      .row(CREATE_RUN, {
        ...run,
        ...{ id, workflow, idempotencyKey, requestDigest, agentId, versionId, code, originId, canary },
        ...{ parentId: parent?.id, parentAttempt: parent?.attempt, step: parent?.step },
        ...{ session, waitsForSession, files, sponsors },
        ...{ lineage, rootId: lineage[0], heldSeconds, local: parent?.local ?? isHeld },
        params: JSON.stringify(run.params),
        seal: this.chain.firstSeal(id, snapshotDigest),
        agentIds: bindings.map((each) => each.agentId),
        versionIds: bindings.map((each) => each.versionId),
        codes: bindings.map((each) => each.code),
        schemas: bindings.map((each) => JSON.stringify(each.paramsSchema)),
        originIds: bindings.map((each) => each.originId),
        jobs:
          waitsForSession || isHeld
            ? '[]'
            : this.queue.jobsOf(RunQueued, {
                runId: id,
                environment,
                agentId,
                versionId,
                workflow,
                standing,
              }),
      })
      .catch(explainFullBacklog);
  }
}
