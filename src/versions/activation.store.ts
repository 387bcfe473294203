// Every write to an agent's code, pointer, high-water mark and canary is in this file.
import { v7 as uuid } from 'uuid';
import { INSERT_CHANGE } from '../access/index.js';
import { AGENT, Agent } from '../agents/index.js';
import { columnsOf, prepared, statement, type Sql, type Statement } from '../platform/database/index.js';
import { jobIsHeld } from '../platform/queue/index.js';
import { ENTRYPOINT } from '../runtimes/index.js';
import { TRIAL_RUNS } from './canary.js';
import { storeFiles } from './file-content.store.js';
import { AGENT_IS_UNCHANGED, ENTRYPOINT_OF_VERSION, NOTIFY } from './version.store.js';

const NO_CANARY = 'canary_version_id = null, canary_slots = null';
const IS_NEWEST = 'v.version_no > a.high_water_mark';
const IS_CANDIDATE = 'v.id = a.canary_version_id';
const WENT_LIVE = 'activated_at = coalesce(activated_at, now()), served_at = now(), failure = null';
const DECIDED = `canary = canary || jsonb_build_object('verdict', :stamp::jsonb)`;
const MOVED = columnsOf(
  Agent,
  'code',
  'paramsSchema',
  'activeVersionId',
  'canaryVersionId',
  'canarySlots',
  'lastVersionNo',
  'highWaterMark',
);

/** Moves the pointer, and copies the entrypoint to `code` so that a flag flip runs the same program. */
const serve = (mark: string): string =>
  `active_version_id = v.id, high_water_mark = ${mark}, ${NO_CANARY}, params_schema = v.params_schema,
   code = (select convert_from(content, 'UTF8') from pawl.file_contents where digest = v.files ->> ${ENTRYPOINT_OF_VERSION})`;

/** The conditional write to agent `a` for version `v`, and its line in the change log. */
const moved = (set: string, when: string): string =>
  `moved as (
     update pawl.agents a set ${set} from v where a.id = v.agent_id and a.archived_at is null and ${when}
     returning ${MOVED.replace(/\w+/g, 'a.$&')}
   ), logged as (${INSERT_CHANGE} from moved)`;

/** One statement for a built version. Its row is locked first, so retention cannot take its image meanwhile. */
const move = (set: string, when: string, stamp: string): Statement<Partial<Agent>> =>
  prepared(
    `with v as (
       select id, agent_id, version_no, files, entrypoint, params_schema from pawl.agent_versions
       where id = :id and (image_ref is not null or legacy) for no key update
     ), ${moved(set, when)}
     update pawl.agent_versions set ${stamp} from moved where id = :id returning moved.*`,
    MOVED,
  );

export const ACTIVATE = move(serve('v.version_no'), IS_NEWEST, WENT_LIVE);
/** A rollback raises the mark too, so a build that was in flight cannot undo it. */
export const ROLL_BACK = move(serve('a.last_version_no'), AGENT_IS_UNCHANGED, WENT_LIVE);
export const START_CANARY = move(
  `canary_version_id = v.id, canary_slots = ${TRIAL_RUNS}, high_water_mark = v.version_no`,
  `${IS_NEWEST} and a.active_version_id is not null`,
  `canary = :stamp::jsonb || jsonb_build_object('baselineId', moved.active_version_id), failure = null`,
);
export const PROMOTE_CANARY = move(serve('a.high_water_mark'), IS_CANDIDATE, `${WENT_LIVE}, ${DECIDED}`);
export const WITHDRAW_CANARY = move(NO_CANARY, IS_CANDIDATE, DECIDED);

/** Ends a build, if its job is still held, and activates it if asked to. */
export const COMPLETE = prepared(
  `with v as (
     select id, agent_id, version_no, files, entrypoint, :paramsSchema::json as params_schema from pawl.agent_versions
     where id = :id and state = 'BUILDING' and ${jobIsHeld(':jobId')} for no key update
   ), ${moved(serve('v.version_no'), `:activate and ${IS_NEWEST}`)}
   update pawl.agent_versions built
   set state = 'BUILT', params_schema = v.params_schema, lock = :lock, requirements_digest = :requirementsDigest,
       image_ref = :imageRef, warnings = :warnings, failure = :failure,
       build_log = build_log || :log, stage = null, finished_at = now(),
       (activated_at, served_at) = (select now(), now() from moved)
   from v where built.id = v.id returning ${NOTIFY}`,
);

/** Locks the agent's row while this is its candidate. */
export const LOCK_CANARY = statement(
  'select canary_slots from pawl.agents where id = :agentId and canary_version_id = :id for no key update',
  columnsOf(Agent, 'canarySlots'),
);

/** Call it under `LOCK_CANARY`. */
export async function setCanarySlots(tx: Sql, id: string, canarySlots: number | null): Promise<void> {
  await tx.repository(Agent).update({ id }, { canarySlots });
}

/** The newest save wins, so this also overtakes every build in flight. Call it under `lockAgent`. */
export const WRITE_LEGACY_CODE = statement(
  `update pawl.agents set code = :code, params_schema = :paramsSchema, active_version_id = null,
     high_water_mark = last_version_no, ${NO_CANARY}
   where id = :id returning *`,
  AGENT,
);

/** Nothing that was on its way can go live after this. Call it under `lockAgent`. */
export const SET_ARCHIVED = statement(
  `update pawl.agents set archived_at = case when :archived then now() end, high_water_mark = last_version_no, ${NO_CANARY}
   where id = :id returning *`,
  AGENT,
);

const ADOPT = statement(
  `with adopted as (
     insert into pawl.agent_versions
       (id, agent_id, version_no, state, legacy, files, params_schema, created_by, finished_at, activated_at)
     select :versionId, id, last_version_no + 1, 'BUILT', true, :files, params_schema, 'pawl', now(), now()
     from pawl.agents where id = :id
     returning id, version_no)
   update pawl.agents a
   set active_version_id = adopted.id, last_version_no = version_no, high_water_mark = version_no
   from adopted where a.id = :id returning a.*`,
  AGENT,
);

export const lockAgent = (tx: Sql, id: string): Promise<Agent> =>
  tx.repository(Agent).findOneOrFail({ where: { id }, lock: { mode: 'for_no_key_update' } });

export const hasCodeWithoutVersion = ({ activeVersionId, code }: Agent): boolean =>
  activeVersionId === null && code !== null;

/** Code that has no pointer becomes a legacy version, so no deploy can lose it. Call it under `lockAgent`. */
export async function adopt(tx: Sql, agent: Agent): Promise<Agent> {
  if (!hasCodeWithoutVersion(agent)) return agent;
  const files = await storeFiles(tx, new Map([[ENTRYPOINT[agent.runtime], Buffer.from(agent.code ?? '')]]));
  return tx.one(ADOPT, { id: agent.id, versionId: uuid(), files });
}
