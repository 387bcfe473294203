// Every write to an agent's code, pointer, high-water mark and canary is in this file.
import { v7 as uuid } from 'uuid';
import { insertChange } from '../access/index.js';
import type { Agent } from '../agents/index.js';
import { prepared, SIGNAL_CHANNEL, type Sql, type Statement } from '../platform/index.js';
import { jobIsHeld } from '../platform/queue/index.js';
import { ENTRYPOINT } from '../runtimes/index.js';
import { TRIAL_RUNS } from './canary.js';
import { storeFiles } from './file-content.entity.js';
import type { ParamsSchema } from './params/field.js';
import { ENTRYPOINT_OF_AGENT } from './version.entity.js';

const NO_CANARY = 'canary_version_id = null, canary_slots = null';
const IS_NEWEST = 'v.version_no > a.high_water_mark';
const IS_CANDIDATE = 'v.id = a.canary_version_id';
const WENT_LIVE = 'activated_at = coalesce(activated_at, now()), served_at = now()';
const DECIDED = `canary = canary || jsonb_build_object('verdict', $8::jsonb)`;

/** Moves the pointer, and copies the entrypoint to `code` so that a flag flip runs the same program. */
const serve = (mark: string): string =>
  `active_version_id = v.id, high_water_mark = ${mark}, ${NO_CANARY}, params_schema = v.params_schema,
   code = (select convert_from(content, 'UTF8') from pawl.file_contents where digest = v.files ->> ${ENTRYPOINT_OF_AGENT})`;

/** The conditional write to agent `a` for version `v`, and its line in the change log ($2 to $7). */
const moved = (set: string, when: string): string =>
  `moved as (
     update pawl.agents a set ${set} from v where a.id = v.agent_id and a.archived_at is null and ${when}
     returning a.code, a.params_schema, a.active_version_id, a.canary_version_id, a.canary_slots,
               a.last_version_no, a.high_water_mark
   ), logged as (${insertChange(2)} from moved)`;

/** One statement for built version $1. Its row is locked first, so retention cannot take its image meanwhile. */
const move = (set: string, when: string, stamp: string): Statement =>
  prepared(
    `with v as (
       select id, agent_id, version_no, files, params_schema from pawl.agent_versions
       where id = $1 and (image_ref is not null or legacy) for no key update
     ), ${moved(set, when)}
     update pawl.agent_versions set ${stamp} from moved where id = $1 returning moved.*`,
  );

export const ACTIVATE = move(serve('v.version_no'), IS_NEWEST, WENT_LIVE);
/** A rollback raises the mark too, so a build that was in flight cannot undo it. */
export const ROLL_BACK = move(serve('a.last_version_no'), 'true', WENT_LIVE);
export const START_CANARY = move(
  `canary_version_id = v.id, canary_slots = ${TRIAL_RUNS}, high_water_mark = v.version_no`,
  `${IS_NEWEST} and a.active_version_id is not null`,
  `canary = $8::jsonb || jsonb_build_object('baselineId', moved.active_version_id)`,
);
export const PROMOTE_CANARY = move(serve('a.high_water_mark'), IS_CANDIDATE, `${WENT_LIVE}, ${DECIDED}`);
export const WITHDRAW_CANARY = move(NO_CANARY, IS_CANDIDATE, DECIDED);

/** Ends a build, if its job $15 is still held, and activates it if $8 asks for that. */
export const COMPLETE = prepared(
  `with v as (
     select id, agent_id, version_no, files, $9::json as params_schema from pawl.agent_versions
     where id = $1 and state = 'BUILDING' and ${jobIsHeld('$15')} for no key update
   ), ${moved(serve('v.version_no'), `$8 and ${IS_NEWEST}`)}
   update pawl.agent_versions built
   set state = 'BUILT', params_schema = v.params_schema, lock = $10, requirements_digest = $11, image_ref = $12,
       build_log = build_log || $13, stage = null, finished_at = now(),
       (activated_at, served_at) = (select now(), now() from moved)
   from v where built.id = v.id returning pg_notify('${SIGNAL_CHANNEL}', $14)`,
);

/** Locks the agent's row while this is its candidate. Null once it is not. */
export function lockCanary(
  tx: Sql,
  agentId: string,
  candidateId: string,
): Promise<Pick<Agent, 'canarySlots'> | null> {
  return tx.row(
    'select canary_slots from pawl.agents where id = $1 and canary_version_id = $2 for no key update',
    [agentId, candidateId],
  );
}

/** Call it under `lockCanary`. */
export async function setCanarySlots(tx: Sql, agentId: string, slots: number | null): Promise<void> {
  await tx.execute('update pawl.agents set canary_slots = $2 where id = $1', [agentId, slots]);
}

/** The newest save wins, so this also overtakes every build in flight. Null for an archived agent. */
export function writeLegacyCode(
  tx: Sql,
  agent: Agent,
  code: string,
  params: ParamsSchema,
): Promise<Agent | null> {
  return tx.row<Agent>(
    `update pawl.agents
     set code = $2, params_schema = $3, active_version_id = null, high_water_mark = last_version_no, ${NO_CANARY}
     where id = $1 and archived_at is null returning *`,
    [agent.id, code, params && JSON.stringify(params)],
  );
}

/** Nothing that was on its way can go live after this. Null when the agent is in that state already. */
export function setArchived(tx: Sql, agent: Agent, archived: boolean): Promise<Agent | null> {
  return tx.row<Agent>(
    `update pawl.agents set archived_at = case when $2 then now() end, high_water_mark = last_version_no, ${NO_CANARY}
     where id = $1 and (archived_at is null) = $2 returning *`,
    [agent.id, archived],
  );
}

export const lockAgent = (tx: Sql, agentId: string): Promise<Agent> =>
  tx.one<Agent>('select * from pawl.agents where id = $1 for no key update', [agentId]);

export const hasCodeWithoutVersion = ({ activeVersionId, code }: Agent): boolean =>
  activeVersionId === null && code !== null;

/** Code that has no pointer becomes a legacy version, so no deploy can lose it. Call it under `lockAgent`. */
export async function adopt(tx: Sql, agent: Agent): Promise<Agent> {
  if (!hasCodeWithoutVersion(agent)) return agent;
  const files = await storeFiles(tx, new Map([[ENTRYPOINT[agent.runtime], Buffer.from(agent.code ?? '')]]));
  return tx.one<Agent>(
    `with adopted as (
       insert into pawl.agent_versions
         (id, agent_id, version_no, state, legacy, files, params_schema, created_by, finished_at, activated_at)
       select $2, id, last_version_no + 1, 'BUILT', true, $3, params_schema, 'pawl', now(), now()
       from pawl.agents where id = $1
       returning id, version_no)
     update pawl.agents a
     set active_version_id = adopted.id, last_version_no = version_no, high_water_mark = version_no
     from adopted where a.id = $1 returning a.*`,
    [agent.id, uuid(), JSON.stringify(files)],
  );
}
