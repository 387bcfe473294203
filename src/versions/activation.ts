// Every write to an agent's code, pointer and high-water mark is in this file.
import { v7 as uuid } from 'uuid';
import type { Agent } from '../agents/index.js';
import type { Sql } from '../platform/index.js';
import { ENTRYPOINT } from '../runtimes/index.js';
import { storeFiles } from './file-content.entity.js';
import type { ParamsSchema } from './params/field.js';
import type { Version } from './version.entity.js';

/** Moves the pointer, and copies the entrypoint to `code` so that a flag flip runs the same program. */
async function serve(tx: Sql, version: Version, change: { mark: string; when: string }): Promise<boolean> {
  const served = await tx.execute(
    `with moved as (
       update pawl.agents a
       set active_version_id = v.id, high_water_mark = ${change.mark}, params_schema = v.params_schema,
           code = (select convert_from(content, 'UTF8') from pawl.file_contents where digest = v.files ->> $2)
       from pawl.agent_versions v
       where v.id = $1 and a.id = v.agent_id and v.state = 'BUILT' and ${change.when}
       returning v.id)
     update pawl.agent_versions set activated_at = coalesce(activated_at, now()) where id = (select id from moved)`,
    [version.id, ENTRYPOINT[version.runtime]],
  );
  return served > 0;
}

export function activateIfNewest(tx: Sql, version: Version): Promise<boolean> {
  return serve(tx, version, { mark: 'v.version_no', when: 'v.version_no > a.high_water_mark' });
}

/** A rollback raises the mark too, so a build that was in flight cannot undo it. */
export function rollBackTo(tx: Sql, version: Version): Promise<boolean> {
  return serve(tx, version, { mark: 'a.last_version_no', when: 'true' });
}

/** The newest save wins, so this also overtakes every build in flight. */
export function writeLegacyCode(tx: Sql, agent: Agent, code: string, params: ParamsSchema): Promise<Agent> {
  return tx.one<Agent>(
    `update pawl.agents set code = $2, params_schema = $3, active_version_id = null, high_water_mark = last_version_no
     where id = $1 returning *`,
    [agent.id, code, params && JSON.stringify(params)],
  );
}

/** Locks the agent's row. Code that has no pointer first becomes a legacy version, so no deploy can lose it. */
export async function lockAndAdopt(tx: Sql, agentId: string): Promise<Agent> {
  const agent = await tx.one<Agent>('select * from pawl.agents where id = $1 for no key update', [agentId]);
  if (agent.activeVersionId !== null || agent.code === null) return agent;
  const files = await storeFiles(tx, new Map([[ENTRYPOINT[agent.runtime], Buffer.from(agent.code)]]));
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
    [agentId, uuid(), JSON.stringify(files)],
  );
}
