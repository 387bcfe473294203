// The changes of a run's status. Each is one conditional update, which also sends the signals that it causes.
import type { Agent } from '../../agents/index.js';
import { columnsOf, computed, notify, prepared, statement } from '../../platform/database/index.js';
import { enqueue, jobIsHeld } from '../../platform/queue/index.js';
import type { Runtime } from '../../runtimes/index.js';
import type { Version } from '../../versions/index.js';
import { NEXT_LOG_POSITION } from '../logs/run-log.store.js';
import { RunRow } from '../run.entity.js';
import { RUN, SUMMARY } from '../run.store.js';

/** What it takes to find a run's code, which spares the worker a query before the start. */
export interface Whereabouts {
  agent: Pick<Agent, 'name' | 'runtime'> | null;
  version: Pick<Version, 'id' | 'legacy' | 'imageRef'> | null;
  keyId: string | null;
}

/** The key that a run's journal is sealed with. Null for a run that has no snapshot. */
const SEAL_KEY_ID = `split_part(journal_seal, ':', 1)`;
const HELD = `id = :id and attempt = :attempt and status = 'RUNNING'`;
const CODE = columnsOf(RunRow, 'code', 'requirements');

export const CLAIM = prepared(
  `update pawl.agent_runs run set status = 'RUNNING', attempt = attempt + 1, started_at = coalesce(started_at, now())
   where id = :id and status in ('QUEUED', 'RUNNING') and (:jobId::bigint is null or ${jobIsHeld(':jobId')})
   returning ${RUN}, ${CODE}, ${SEAL_KEY_ID} as key_id,
     (select json_build_object('name', name, 'runtime', runtime) from pawl.agents where id = run.agent_id) as agent,
     (select json_build_object('id', id, 'legacy', legacy, 'imageRef', image_ref)
      from pawl.agent_versions where id = run.version_id) as version,
     ${notify(':changed')} as announced, case when attempt > 1 then ${notify(':stop')} end as displaced`,
  RUN,
  CODE,
  computed<Whereabouts>('agent', 'version', 'keyId'),
);

export const UNCLAIM = statement(
  `update pawl.agent_runs set status = 'QUEUED' where id = :id and status in ('QUEUED', 'RUNNING') and ${jobIsHeld(':jobId')}
   returning cancel_requested, ${notify(':changed')}`,
  columnsOf(RunRow, 'cancelRequested'),
);

/** The result, the rest of the log, the signals, the event and a waiting parent's job commit together. */
const endIf = (condition: string): string =>
  `with ended as (
     update pawl.agent_runs set status = :status, output = :output, error = :error, code = null, requirements = null,
       finished_at = now()
     where ${condition} returning id
   ), logged as (
     insert into pawl.run_logs (run_id, position, chunk)
     select id, ${NEXT_LOG_POSITION}, :log::bytea from ended where length(:log::bytea) > 0
   ), unbound as (delete from pawl.run_bindings where run_id = (select id from ended))
   select ${notify(':changed')}, ${notify(':rested')}, ${enqueue(':jobs')}, ${enqueue(':parentJobs')} from ended`;
export const FINISH = prepared(endIf(HELD));
export const END_IF_IDLE = prepared(endIf(`id = :id and status in ('QUEUED', 'SUSPENDED')`));

export const SUSPEND = `update pawl.agent_runs set status = 'SUSPENDED' where ${HELD} and not cancel_requested
  returning ${notify(':changed')}, ${notify(':rested')}`;

export const RESUME = statement(
  `update pawl.agent_runs set status = 'QUEUED' where id = :id and status = 'SUSPENDED'
   returning ${SUMMARY}, ${notify(':changed')}`,
  SUMMARY,
);

export const REQUEST_CANCEL = `update pawl.agent_runs set cancel_requested = true where id = :id and finished_at is null
  returning ${notify(':stop')}`;

/** A workflow that waits for a child has no attempt of its own under way, and shows the child's standing. */
export const SET_PARENT_STATUS = `update pawl.agent_runs set status = :status where id = :id and finished_at is null
  returning ${notify(':changed')}, ${notify(':rested')}`;

/** Steps go one by one, so a run waits for one child at most. A child is locked before its parent. */
export const LOCK_CHILD = statement(
  `select ${SUMMARY} from pawl.agent_runs where parent_id = :id and finished_at is null for no key update`,
  SUMMARY,
);

export const STORE_TIME =
  'update pawl.agent_runs set used_ms = :usedMs where id = :id and attempt = :attempt';

export const READ_USE = statement(
  `select coalesce(sum(used_ms) filter (where id = :id), 0)::float8 as used_ms,
     coalesce(sum(cost_usd) filter (where id <> :id), 0) as usd,
     coalesce(sum(used_ms) filter (where id <> :id), 0)::float8 as ms
   from pawl.agent_runs where id = :familyId or parent_id = :familyId`,
  computed<{ usedMs: number; usd: number; ms: number }>('usedMs', 'usd', 'ms'),
);

export const READ_NEEDS = statement(
  `select (select runtime from pawl.agents where id = agent_id), ${SEAL_KEY_ID} as key_id
   from pawl.agent_runs where id = :id and finished_at is null and not cancel_requested`,
  computed<{ runtime: Runtime | null; keyId: string | null }>('runtime', 'keyId'),
);

export const READ_SEAL_KEYS = statement(
  `select distinct ${SEAL_KEY_ID} as id from pawl.agent_runs where finished_at is null and journal_seal is not null`,
  computed<{ id: string }>('id'),
);

export const FIND_SIGNED_WITH = `select from pawl.agent_runs run where finished_at is null and (${SEAL_KEY_ID} = :keyId
  or exists (select from pawl.run_journal where run_id = run.id and starts_with(mac, :keyId || ':'))) limit 1`;
