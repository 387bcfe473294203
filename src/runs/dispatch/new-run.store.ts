import { prepared } from '../../platform/database/index.js';
import { enqueue } from '../../platform/queue/index.js';
import { isCurrentSnapshot } from '../../snapshots/index.js';
import { requirementsToPin } from '../../versions/index.js';
import { LINK_PARAM_FILES } from '../files/file.store.js';
import { RUN } from '../run.store.js';

/**
 * The run, its bindings and its job commit together. A caller's run needs its snapshot to be the current one. A child
 * needs its parent, whose lock makes a cancel either stop the child from being made, or see it.
 */
export const CREATE_RUN = prepared(
  `with created as (
     insert into pawl.agent_runs (id, environment, created_by, sponsors, idempotency_key, request_digest, workflow, parent_id, step,
       agent_id, version_id, code, canary, session, waits_for_session, created_at, params, snapshot_digest, journal_seal, lineage,
       local, held_until, requirements)
     select :id, :environment, :createdBy, :sponsors::text[], :idempotencyKey, :requestDigest, :workflow, :parentId::uuid, :step,
       :agentId, :versionId, :code, :canary, :session, :waitsForSession, statement_timestamp(), :params, :snapshotDigest, :seal, :lineage,
       :local, now() + make_interval(secs => :heldSeconds),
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
