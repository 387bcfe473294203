// The statements on versions. Those that also move an agent's pointer are in activation.store.ts.
import { INSERT_CHANGE } from '../access/index.js';
import { Agent } from '../agents/index.js';
import {
  columnsOf,
  computed,
  prepared,
  SIGNAL_CHANNEL,
  statement,
  type Statement,
} from '../platform/database/index.js';
import { enqueue, jobIsHeld } from '../platform/queue/index.js';
import { ENTRYPOINT, REQUIREMENTS_FILE } from '../runtimes/index.js';
import { INSERT_CONTENTS } from './file-content.store.js';
import { VersionRow, type Derived, type Version } from './version.entity.js';

/** The file names of agent `a`'s runtime. */
const ENTRYPOINT_OF_AGENT = `('${JSON.stringify(ENTRYPOINT)}'::json ->> a.runtime)`;
export const REQUIREMENTS_OF_AGENT = `('${JSON.stringify(REQUIREMENTS_FILE)}'::json ->> a.runtime)`;
export const ENTRYPOINT_OF_VERSION = `coalesce(v.entrypoint, ${ENTRYPOINT_OF_AGENT})`;
export const NOTIFY = `pg_notify('${SIGNAL_CHANNEL}', :signal)`;

/** Whether the agent's row still says of its versions what it said when `:agent` was read. */
export const AGENT_IS_UNCHANGED = `(last_version_no, high_water_mark, active_version_id, canary_version_id)
  is not distinct from
  (:agent.lastVersionNo::int, :agent.highWaterMark::int, :agent.activeVersionId::uuid, :agent.canaryVersionId::uuid)`;

const WITH_AGENT = 'pawl.agent_versions v join pawl.agents a on a.id = v.agent_id';

/** A legacy version has whatever the single-file packages are. */
const LOCK = `case when v.legacy
  then (select lock from pawl.single_file_packages where runtime = a.runtime) else v.lock end`;

const STORED = columnsOf(
  VersionRow,
  ...(['id', 'agentId', 'state', 'legacy', 'intent', 'paramsSchema', 'imageRef', 'stage', 'canary'] as const),
  ...(['failure', 'note', 'createdBy', 'createdAt', 'finishedAt', 'activatedAt'] as const),
  ...(['readsProject', 'warnings', 'leftToRuns', 'executables', 'predecessorNo', 'requestDigest'] as const),
);
const DERIVED = computed<Derived>(
  'number',
  'hasPackages',
  'environment',
  'agentName',
  'runtime',
  'status',
  'entrypoint',
);
const VERSION = `${STORED.replace(/\w+/g, 'v.$&')},
  v.version_no as number, ${LOCK} is not null as has_packages, a.environment, a.name as agent_name, a.runtime,
  ${ENTRYPOINT_OF_VERSION} as entrypoint,
  case when v.state <> 'BUILT' then v.state
       when v.id = a.active_version_id then 'ACTIVE'
       when v.id = a.canary_version_id then 'CANARY'
       when v.version_no > a.high_water_mark then 'READY'
       else 'SUPERSEDED' end as status`;

const versionsWhere = (condition: string, compile = statement): Statement<Version> =>
  compile(`select ${VERSION} from ${WITH_AGENT} where ${condition}`, STORED, DERIVED);

/** Past the limit, the first by name are kept. */
export const NOTE_LEFT_TO_RUNS = statement(
  `update pawl.agent_versions set left_to_runs = (
     select jsonb_object_agg(key, value) from (
       select * from jsonb_each(coalesce(left_to_runs, '{}') || cast(:reasons as jsonb)) order by key limit :limit) kept)
   where id = :id`,
);

export const GET_VERSION = versionsWhere('v.id = :id', prepared);
export const FIND_BY_NUMBER = versionsWhere('v.agent_id = :agentId and v.version_no = :number', prepared);
export const FIND_BY_KEY = versionsWhere('v.agent_id = :agentId and v.idempotency_key = :idempotencyKey');
export const READ_VERSIONS = versionsWhere('v.id = any(:ids)');
export const READ_LATEST = versionsWhere('a.id = any(:agentIds) and v.version_no = a.last_version_no');
/** Each agent's newest version that is live or on its way. */
export const READ_HEADS = versionsWhere(
  `a.id = any(:agentIds) and v.version_no = greatest(
     (select max(version_no) from pawl.agent_versions where id in (a.active_version_id, a.canary_version_id)),
     (select max(version_no) from pawl.agent_versions
      where agent_id = a.id and version_no > a.high_water_mark and failure is null))`,
);
export const READ_LATEST_CANARIES = versionsWhere(
  `a.id = any(:agentIds) and v.version_no = (
     select max(version_no) from pawl.agent_versions where agent_id = a.id and canary is not null)`,
);
/** Each key is an agent's id and a number, with a space between. */
export const READ_BY_NUMBERS = versionsWhere(
  `(v.agent_id, v.version_no) in (
     select split_part(key, ' ', 1)::uuid, split_part(key, ' ', 2)::int from unnest(:keys::text[]) as key)`,
);
export const READ_LAST_BUILT = versionsWhere(
  `v.agent_id = :agentId and v.state = 'BUILT' order by v.version_no desc limit 10`,
);
/** Only an older one, so that a second rollback goes further back, and never to what the first one left. */
export const FIND_PREVIOUS = versionsWhere(
  `a.id = :agentId and v.activated_at is not null
   and v.version_no < all(select version_no from pawl.agent_versions where id = a.active_version_id)
   order by coalesce(v.served_at, v.activated_at) desc, v.version_no desc limit 1`,
);
export const READ_PAGE = versionsWhere(
  `v.agent_id = :agentId and a.environment = :environment and (:after::int is null or v.version_no < :after)
   and (not :pending or v.id = a.canary_version_id or v.version_no > a.high_water_mark and v.state <> 'FAILED')
   order by v.version_no desc limit :limit`,
);

export const READ_LOCKS = statement(
  `select v.id, ${LOCK} as lock from ${WITH_AGENT} where v.id = any(:ids)`,
  columnsOf(VersionRow, 'id', 'lock'),
);

export const FIND_EARLIER_LOCK = statement(
  `(select serving.lock from pawl.agents a join pawl.agent_versions v on v.id = a.active_version_id,
      lateral (select ${LOCK} as lock) as serving
    where a.id = :agentId and serving.lock ->> 'requirementsDigest' = :requirementsDigest)
   union all
   (select lock from pawl.agent_versions
    where agent_id = :agentId and requirements_digest = :requirementsDigest order by version_no desc limit 1)
   limit 1`,
  columnsOf(VersionRow, 'lock'),
);

/** Whether the version would be half a program on the single-file path, which has its requirements and no other file. */
const HAS_OTHER_FILES = `v.files - ${ENTRYPOINT_OF_AGENT} - ${REQUIREMENTS_OF_AGENT} <> '{}'`;

export const READ_NEEDING_OTHER_FILES = statement(
  `select v.id from ${WITH_AGENT} where v.id = any(:ids) and ${HAS_OTHER_FILES}`,
  columnsOf(VersionRow, 'id'),
);

export const READ_STRANDED_AGENTS = statement(
  `select a.environment, a.name from pawl.agents a join pawl.agent_versions v on v.id = a.active_version_id
   where a.archived_at is null and ${HAS_OTHER_FILES} order by 1, 2`,
  columnsOf(Agent, 'environment', 'name'),
);

/** What a single-file save starts from: the active version, or what a single-file run gets. */
const KEPT_FILES = `coalesce(
  (select files from pawl.agent_versions where id = a.active_version_id and not legacy),
  (select jsonb_build_object(${REQUIREMENTS_OF_AGENT}, file_digest) from pawl.single_file_packages where runtime = a.runtime),
  '{}')`;

const KEPT_ENTRYPOINT = `coalesce(
  (select entrypoint from pawl.agent_versions where id = a.active_version_id), ${ENTRYPOINT_OF_AGENT})`;

/** That of the newest version that is live or on its way, or else of the last attempt. */
export const FIND_ENTRYPOINT = statement(
  `select v.entrypoint, v.entrypoint_is_named from ${WITH_AGENT}
   where a.id = :id and (v.version_no >= a.high_water_mark or v.id in (a.active_version_id, a.canary_version_id))
   order by coalesce(v.id in (a.active_version_id, a.canary_version_id), false)
     or v.failure is null and v.version_no > a.high_water_mark desc, v.version_no desc limit 1`,
  columnsOf(VersionRow, 'entrypoint', 'entrypointIsNamed'),
);

export const FIND_PENDING_CHANGE_OF_OTHER_FILES = statement(
  `select v.version_no from ${WITH_AGENT}
   where a.id = :agent.id and v.version_no >= :agent.highWaterMark
     and (v.state = 'BUILDING' and v.version_no > a.high_water_mark or v.id = a.canary_version_id)
     and (v.files - ${ENTRYPOINT_OF_VERSION} <> ${KEPT_FILES} - ${KEPT_ENTRYPOINT}
       or ${ENTRYPOINT_OF_VERSION} <> ${KEPT_ENTRYPOINT})
   order by v.version_no desc limit 1`,
  columnsOf(VersionRow, 'versionNo'),
);

/** A file whose bit the save does not give keeps the one that it has in the active version, or else in the last. */
const EXECUTABLES = `array(
  select unnest(:bits.set::text[])
  union select path from unnest((
      select executables from pawl.agent_versions earlier where earlier.agent_id = a.id
        and coalesce(earlier.id = a.active_version_id, earlier.version_no = a.last_version_no - 1))) as path
    where :keepsOtherFiles or path = any(:bits.unsaid::text[])
  order by 1)`;

/** The version, its files, what to do once it is built, and its job: unless the agent's row has changed. */
export const CREATE_VERSION = prepared(
  `with a as (
     update pawl.agents set last_version_no = last_version_no + 1
     where id = :agent.id and archived_at is null and (active_version_id is not null or code is null)
       and ${AGENT_IS_UNCHANGED}
     returning *
   ), v as (
     insert into pawl.agent_versions
       (id, agent_id, version_no, state, files, entrypoint, entrypoint_is_named, reads_project, intent, note, created_by,
        executables, predecessor_no, idempotency_key, request_digest)
     select :versionId, id, last_version_no, 'BUILDING',
       case when :keepsOtherFiles
         then ${KEPT_FILES} || jsonb_build_object(${KEPT_ENTRYPOINT}, :files.index::jsonb -> :entrypoint.path::text)
         else :files.index end,
       case when :keepsOtherFiles then ${KEPT_ENTRYPOINT} else :entrypoint.path end,
       :entrypoint.isNamed or :keepsOtherFiles
         and exists (select from pawl.agent_versions where id = a.active_version_id and entrypoint_is_named),
       :readsProject, :intent, :note, :caller.actor, ${EXECUTABLES},
       (select version_no from pawl.agent_versions where id = a.active_version_id), :idempotencyKey, :requestDigest
     from a returning *
   ), stored as (${INSERT_CONTENTS}), logged as (${INSERT_CHANGE} from v)
   select ${VERSION}, ${enqueue(':jobs')} as jobs from v, a`,
  STORED,
  DERIVED,
);

export const APPEND_LOG = statement(
  `update pawl.agent_versions set build_log = build_log || :log, stage = :stage
   where id = :id and state = 'BUILDING' and ${jobIsHeld(':jobId')} returning ${NOTIFY}`,
);

/** A build ends once, however many workers tried it. A cancel has no job. */
export const FAIL_BUILD = statement(
  `update pawl.agent_versions
   set state = 'FAILED', failure = :failure, build_log = build_log || :log, stage = null, finished_at = now()
   where id = :id and state = 'BUILDING' and (:jobId::bigint is null or ${jobIsHeld(':jobId')}) returning ${NOTIFY}`,
);

export const BEGIN_REBUILD = statement(
  `update pawl.agent_versions set rebuild_started_at = now(), rebuild_failure = null
   where id = :id and image_ref is null and rebuild_started_at is null returning ${enqueue(':jobs')}`,
);

export const END_REBUILD = statement(
  `update pawl.agent_versions set image_ref = :imageRef, rebuild_failure = :failure, rebuild_started_at = null
   where id = :id and rebuild_started_at is not null and ${jobIsHeld(':jobId')} returning ${NOTIFY}`,
);

export const READ_OLDEST_BUILD_START = statement(
  `select least(
     now(),
     (select min(created_at) from pawl.agent_versions where state = 'BUILDING'),
     (select min(rebuild_started_at) from pawl.agent_versions where rebuild_started_at is not null)) as since`,
  computed<{ since: Date }>('since'),
);
