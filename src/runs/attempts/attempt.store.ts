import { Environment } from '../../access/index.js';
// The changes of a run's status. Each is one conditional update, which also sends the signals that it causes.
import type { Agent } from '../../agents/index.js';
import { columnsOf, computed, notify, prepared, statement } from '../../platform/database/index.js';
import { enqueue, jobIsHeld } from '../../platform/queue/index.js';
import type { Runtime } from '../../runtimes/index.js';
import type { Version } from '../../versions/index.js';
import { NEXT_LOG_POSITION } from '../logs/run-log.store.js';
import { RunRow } from '../run.entity.js';
import { isBelow, RUN } from '../run.store.js';
import type { FinalEnding } from './ending.js';
import { LOCKED, UNPARKED } from './parking.store.js';

/** What it takes to find a run's code, which spares the worker a query before the start. */
export interface Whereabouts {
  agent: Pick<Agent, 'name' | 'runtime'> | null;
  version: Pick<Version, 'id' | 'number' | 'legacy' | 'imageRef'> | null;
  keyId: string | null;
}

/** The key that a run's journal is sealed with. Null for a run that has no snapshot. */
const SEAL_KEY_ID = `split_part(journal_seal, ':', 1)`;
const HAS_JOB = `status in ('QUEUED', 'RUNNING') and parked_at is null`;
const CODE = columnsOf(RunRow, 'code', 'requirements');

export const CLAIM = prepared(
  `update pawl.agent_runs run set status = 'RUNNING', attempt = attempt + 1, reserved_usd = 0,
     started_at = coalesce(started_at, now())
   where id = :id and ${HAS_JOB} and (:jobId::bigint is null or ${jobIsHeld(':jobId')})
   returning ${RUN}, ${CODE}, ${SEAL_KEY_ID} as key_id,
     (select json_build_object('name', name, 'runtime', runtime) from pawl.agents where id = run.agent_id) as agent,
     (select json_build_object('id', id, 'number', version_no, 'legacy', legacy, 'imageRef', image_ref)
      from pawl.agent_versions where id = run.version_id) as version,
     (select required_driver from pawl.environments where name = run.environment),
     ${notify(':changed')} as announced, case when attempt > 1 then ${notify(':stop')} end as displaced`,
  RUN,
  CODE,
  computed<Whereabouts>('agent', 'version', 'keyId'),
  columnsOf(Environment, 'requiredDriver'),
);

export const UNCLAIM = statement(
  `update pawl.agent_runs set status = 'QUEUED' where id = :id and ${HAS_JOB} and ${jobIsHeld(':jobId')}
   returning cancel_requested, ${notify(':changed')}`,
  columnsOf(RunRow, 'cancelRequested'),
);

const OPEN_CHILDREN = 'pawl.agent_runs where parent_id = :id and finished_at is null';

/** The result, the rest of the log, the signals and the event commit together. */
const endIf = (condition: string): string =>
  `with ended as (
     update pawl.agent_runs set status = :status, output = :output, error = :error, code = null, requirements = null,
       finished_at = now(), ${UNPARKED}
     where id = :id and ${condition} and not exists (select from ${OPEN_CHILDREN}) returning id
   ), logged as (
     insert into pawl.run_logs (run_id, position, chunk)
     select id, ${NEXT_LOG_POSITION}, :log::bytea from ended where length(:log::bytea) > 0
   ), unbound as (delete from pawl.run_bindings where run_id = (select id from ended))
   select ${notify(':changed')}, ${notify(':rested')}, ${enqueue(':jobs')} from ended`;
export const END_IF_ALONE = prepared(
  endIf(`attempt = :attempt and status = 'RUNNING' and parked_at is null
    and not exists (select from pawl.waits where run_id = :id and status = 'PENDING')`),
);
export const END_IF_CHILDLESS = prepared(endIf('finished_at is null'));

/** How a run ends that was waiting only for its children, once the last of them has ended. */
export const READ_DUE_ENDING = prepared(
  `select arguments as ending from pawl.waits
   where run_id = :id and kind = 'CHILDREN' and status = 'PENDING' and not exists (select from ${OPEN_CHILDREN})`,
  computed<{ ending: FinalEnding }>('ending'),
);

export const REQUEST_CANCEL = `update pawl.agent_runs set cancel_requested = true where id = :id and finished_at is null
  returning ${notify(':stop')}`;

export const LOCK_OPEN_CHILDREN = statement(
  `select ${LOCKED.join()} from ${OPEN_CHILDREN} order by id for no key update`,
  ...LOCKED,
);

export const STORE_TIME =
  'update pawl.agent_runs set used_ms = :usedMs where id = :id and attempt = :attempt';

const USE = computed<{ usedMs: number; usd: number; ms: number }>('usedMs', 'usd', 'ms');

export const READ_OWN_USE = prepared(
  'select coalesce(sum(used_ms), 0)::float8 as used_ms, 0 as usd, 0 as ms from pawl.agent_runs where id = :id',
  USE,
);

export const READ_USE = statement(
  `select coalesce(sum(member.used_ms) filter (where member.id = :id), 0)::float8 as used_ms,
     coalesce(sum(member.cost_usd) filter (where member.id <> :id), 0) as usd,
     coalesce(sum(member.used_ms) filter (where member.id <> :id), 0)::float8 as ms
   from pawl.agent_runs root, lateral (
     select root.id, root.cost_usd, root.used_ms
     union all select id, cost_usd, used_ms from pawl.agent_runs where ${isBelow('root')}) as member
   where root.id = :familyId`,
  USE,
);

export const READ_NEEDS = statement(
  `select environment, (select runtime from pawl.agents where id = agent_id), ${SEAL_KEY_ID} as key_id
   from pawl.agent_runs where id = :id and finished_at is null and not cancel_requested`,
  computed<{ environment: string; runtime: Runtime | null; keyId: string | null }>(
    'environment',
    'runtime',
    'keyId',
  ),
);

export const READ_SEAL_KEYS = statement(
  `select distinct ${SEAL_KEY_ID} as id from pawl.agent_runs where finished_at is null and journal_seal is not null`,
  computed<{ id: string }>('id'),
);

export const FIND_SIGNED_WITH = `select from pawl.agent_runs run where finished_at is null and (${SEAL_KEY_ID} = :keyId
  or exists (select from pawl.run_journal where run_id = run.id and starts_with(mac, :keyId || ':'))) limit 1`;
