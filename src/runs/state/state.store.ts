import { columnsOf, computed, prepared, statement } from '../../platform/database/index.js';
import { StateEntryRow, StateScope } from './state.entity.js';

const IN_SCOPE = '(agent_id, session) = (:agentId, :session)';
/** As a range, which the index serves whatever the prefix is. No key holds the last code point. */
const HAS_PREFIX = `key >= :prefix and key < :prefix || chr(1114111)`;
/** The candidate that wrote an entry, if one that is on trial did. */
const CANDIDATE_ID = `(select canary_version_id from pawl.agents where id = :agentId and canary_version_id = version_id) as candidate_id`;

const USAGE = columnsOf(StateScope, 'keys', 'bytes');
const CANDIDATE = computed<{ candidateId: string | null }>('candidateId');
const ENTRY = columnsOf(
  StateEntryRow,
  'agentId',
  'session',
  'key',
  'bytes',
  'versionId',
  'runId',
  'updatedAt',
);

export const LOCK_SCOPE = prepared(
  `insert into pawl.state_scopes (agent_id, session) values (:agentId, :session)
   on conflict (agent_id, session) do update set updated_at = now() returning ${USAGE}`,
  USAGE,
);

export const READ_VALUE = prepared(
  `select json, ${CANDIDATE_ID} from pawl.state_entries where ${IN_SCOPE} and key = :key`,
  columnsOf(StateEntryRow, 'json'),
  CANDIDATE,
);

const VALUE = columnsOf(StateEntryRow, 'agentId', 'session', 'key', 'json');

/** Each place is an agent's id, a session and a key, as a JSON list. */
export const READ_VALUES = statement(
  `select ${VALUE} from unnest(:places::json[]) as place
   join pawl.state_entries on (agent_id, session, key) = ((place ->> 0)::uuid, place ->> 1, place ->> 2)`,
  VALUE,
);

export const READ_KEYS = prepared(
  `select key, json is null as is_deleted, ${CANDIDATE_ID} from pawl.state_entries
   where ${IN_SCOPE} and ${HAS_PREFIX} and key > :after order by key limit :limit`,
  computed<{ key: string; isDeleted: boolean }>('key', 'isDeleted'),
  CANDIDATE,
);

/** Gives the scope's new sums. Run it under `LOCK_SCOPE`. */
export const WRITE = prepared(
  `with old as (
     select count(json)::int as keys, coalesce(sum(bytes), 0) as bytes from pawl.state_entries where ${IN_SCOPE} and key = :key
   ), written as (
     insert into pawl.state_entries (agent_id, session, key, json, bytes, version_id, run_id)
     select :agentId, :session, :key, :json::text, :bytes::int, :versionId::uuid, :runId::uuid from old
     where :json is not null or (:leavesMark and old.keys > 0)
     on conflict (agent_id, session, key) do update
       set (json, bytes, version_id, run_id, updated_at) = (excluded.json, excluded.bytes, excluded.version_id, excluded.run_id, now())
   ), deleted as (
     delete from pawl.state_entries where ${IN_SCOPE} and key = :key and :json is null and not :leavesMark)
   update pawl.state_scopes scope
   set keys = scope.keys - old.keys + (:json is not null)::int, bytes = scope.bytes - old.bytes + :bytes
   from old where ${IN_SCOPE} returning scope.keys, scope.bytes`,
  USAGE,
);

/** Does nothing if the copy has been made already. */
export const COPY_SCOPE = statement(
  `with made as (
     insert into pawl.state_scopes (agent_id, session, copied_for, keys, bytes)
     select :agentId, :copy, :rootId, coalesce(sum(keys), 0), coalesce(sum(bytes), 0) from pawl.state_scopes where ${IN_SCOPE}
     on conflict do nothing returning session)
   insert into pawl.state_entries (agent_id, session, key, json, bytes, run_id)
   select agent_id, :copy, key, json, bytes, run_id from pawl.state_entries
   where ${IN_SCOPE} and json is not null and exists (select from made)`,
);

export const DROP_COPIES = statement(
  `with copies as (delete from pawl.state_scopes where copied_for = :runId returning agent_id, session)
   delete from pawl.state_entries where (agent_id, session) in (select * from copies)`,
);

/** One key, or with none all that have the prefix. Run it under `LOCK_SCOPE`. */
export const CLEAR = statement(
  `with deleted as (
     delete from pawl.state_entries where ${IN_SCOPE} and ${HAS_PREFIX} and key = coalesce(:key, key)
     returning json is not null as was_set, bytes
   ), freed as (select count(*) filter (where was_set)::int as keys, coalesce(sum(bytes), 0) as bytes from deleted)
   update pawl.state_scopes scope set keys = scope.keys - freed.keys, bytes = scope.bytes - freed.bytes
   from freed where ${IN_SCOPE} returning freed.keys`,
  columnsOf(StateScope, 'keys'),
);

export const LIST_ENTRIES = statement(
  `select ${ENTRY} from pawl.state_entries
   where ${IN_SCOPE} and ${HAS_PREFIX} and key = coalesce(:key, key) and key > :after and json is not null
   order by key limit :limit`,
  ENTRY,
);

/** The numbers of an agent's versions, above one, whose writes still stand. */
export const READ_LATER_WRITERS = statement(
  `select version_no as number from pawl.agent_versions v
   where agent_id = :agentId and version_no > :number and exists (select from pawl.state_entries where version_id = v.id)
   order by version_no`,
  computed<{ number: number }>('number'),
);
