// Both checks read only when the agent's row says that another version could be in the way.
import type { Agent } from '../agents/index.js';
import { DomainError, type Sql } from '../platform/index.js';
import { hasCodeWithoutVersion } from './activation.js';
import { ENTRYPOINT_OF_AGENT, REQUIREMENTS_OF_AGENT, type VersionRow } from './version.entity.js';

/** What a single-file save of agent `a` starts from: the active version, or what a single-file run gets. */
export const KEPT_FILES = `coalesce(
  (select files from pawl.agent_versions where id = a.active_version_id and not legacy),
  (select jsonb_build_object(${REQUIREMENTS_OF_AGENT}, file_digest) from pawl.single_file_packages where runtime = a.runtime),
  '{}')`;

function newestWhere(
  sql: Sql,
  agent: Agent,
  condition: string,
  ...values: unknown[]
): Promise<VersionRow | null> {
  return sql.row(
    `select v.version_no, v.created_by from pawl.agents a join pawl.agent_versions v on v.agent_id = a.id
     where a.id = $1 and ${condition} order by v.version_no desc limit 1`,
    [agent.id, ...values],
  );
}

/** A single-file save must not undo what a version on its way changes in the other files. */
export async function assertBaseIsCurrent(sql: Sql, agent: Agent): Promise<void> {
  if (agent.lastVersionNo === agent.highWaterMark && agent.canaryVersionId === null) return;
  const rival = await newestWhere(
    sql,
    agent,
    `v.version_no >= $2 and (v.state = 'BUILDING' and v.version_no > a.high_water_mark or v.id = a.canary_version_id)
     and v.files - ${ENTRYPOINT_OF_AGENT} <> ${KEPT_FILES} - ${ENTRYPOINT_OF_AGENT}`,
    agent.highWaterMark,
  );
  if (!rival) return;
  throw new DomainError(
    'STALE_BASE',
    `v${rival.versionNo} changes this agent's other files and is not live yet. Wait for it, and save again.`,
  );
}

/** Refuses to overwrite newer work that is live or can still go live. What failed or was undone is no loss. */
export async function assertExpected(sql: Sql, agent: Agent, expected: number): Promise<void> {
  const conflict = (what: string): DomainError =>
    new DomainError('VERSION_CONFLICT', `${what}. Load the agent again, and redo your change on it.`, {
      field: 'expectedVersion',
    });
  if (expected > agent.lastVersionNo) throw conflict(`There is no v${expected}`);
  if (hasCodeWithoutVersion(agent) && expected > 0) throw conflict(`A single file has replaced v${expected}`);
  if (expected === agent.lastVersionNo) return;
  const rival = await newestWhere(
    sql,
    agent,
    `v.version_no > $2 and v.state <> 'FAILED'
     and (v.version_no > a.high_water_mark or v.id in (a.active_version_id, a.canary_version_id))`,
    expected,
  );
  if (rival) throw conflict(`${rival.createdBy} has saved v${rival.versionNo} since`);
}
