import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import { prepared, type Sql } from '../../platform/database/index.js';
import type { JsonObject } from '../../platform/index.js';
import { enqueue, explainFullBacklog, Queue } from '../../platform/queue/index.js';
import { isCurrentSnapshot } from '../../snapshots/index.js';
import { requirementsToPin, type Binding } from '../../versions/index.js';
import { assertFilesFit, fileParamsOf } from '../files/file-params.js';
import { LINK_PARAM_FILES } from '../files/file.store.js';
import { Chain } from '../journal/chain.js';
import { RunQueued, type Run, type RunRow } from '../run.entity.js';
import { RUN } from '../run.store.js';
import { RunSettings } from '../runs.settings.js';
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
  /** An agent's run is bound to its code, and any run to the code of all that it may start. */
  binding?: Pick<Binding, 'agentId' | 'versionId' | 'code'> & Partial<Binding>;
  bindings?: Binding[];
  /** The attempt that starts it, and the step that it carries out. */
  parent?: Pick<RunRow, 'id' | 'attempt' | 'lineage' | 'step'>;
}

/**
 * The run, its bindings and its job commit together. A caller's run needs its snapshot to be the current one. A child
 * needs its parent, whose lock makes a cancel either stop the child from being made, or see it.
 */
const CREATE = prepared(
  `with created as (
     insert into pawl.agent_runs (id, environment, created_by, sponsors, idempotency_key, request_digest, workflow, parent_id, step,
       agent_id, version_id, code, canary, session, waits_for_session, created_at, params, snapshot_digest, journal_seal, lineage, requirements)
     select :id, :environment, :createdBy, :sponsors::text[], :idempotencyKey, :requestDigest, :workflow, :parentId::uuid, :step,
       :agentId, :versionId, :code, :canary, :session, :waitsForSession, statement_timestamp(), :params, :snapshotDigest, :seal, :lineage,
       case when :parentId is null then ${requirementsToPin(':agentId', ':originId', ':code')}
         else (select requirements from pawl.run_bindings where (run_id, agent_id) = (:rootId::uuid, :agentId)) end
     where case when :parentId is null then ${isCurrentSnapshot(':environment', ':snapshotDigest')}
       else exists (select from pawl.agent_runs
         where id = :parentId and attempt = :parentAttempt and status = 'RUNNING' and not cancel_requested for share) end
     on conflict do nothing returning ${RUN}
   ), linked as (${LINK_PARAM_FILES}
   ), bound as (
     insert into pawl.run_bindings (run_id, agent_id, version_id, code, params_schema, requirements)
     select id, b.agent_id, b.version_id, b.code, b.params_schema, ${requirementsToPin('b.agent_id', 'b.origin_id', 'b.code')}
     from created, unnest((select :agentIds::uuid[]), (select :versionIds::uuid[]), (select :codes::text[]),
       (select :schemas::json[]), (select :originIds::uuid[])) as b (agent_id, version_id, code, params_schema, origin_id))
   select *, ${enqueue(':jobs')} as jobs from created`,
  RUN,
);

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
    const { session, waitsForSession = false } = run;
    const lineage = parent ? [...parent.lineage, parent.id] : [];
    const standing = parent && 'accepted';
    const files = fileParamsOf(run.params, binding ? (binding.paramsSchema ?? null) : 'any');
    if (binding) await assertFilesFit(sql, environment, files, this.settings.maxFileMib);
    return sql
      .row(CREATE, {
        ...run,
        ...{ id, workflow, idempotencyKey, requestDigest, agentId, versionId, code, originId, canary },
        ...{ parentId: parent?.id, parentAttempt: parent?.attempt, step: parent?.step },
        ...{ session, waitsForSession, files, sponsors },
        ...{ lineage, rootId: lineage[0] },
        params: JSON.stringify(run.params),
        seal: this.chain.firstSeal(id, snapshotDigest),
        agentIds: bindings.map((each) => each.agentId),
        versionIds: bindings.map((each) => each.versionId),
        codes: bindings.map((each) => each.code),
        schemas: bindings.map((each) => JSON.stringify(each.paramsSchema)),
        originIds: bindings.map((each) => each.originId),
        jobs: waitsForSession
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
