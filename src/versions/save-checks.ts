// Both checks read only when the agent's row says that another version could be in the way.
import type { Agent } from '../agents/index.js';
import type { Sql } from '../platform/database/index.js';
import { DomainError } from '../platform/index.js';
import { hasCodeWithoutVersion } from './activation.store.js';
import { FIND_NEWER_WORK, FIND_PENDING_CHANGE_OF_OTHER_FILES } from './version.store.js';

/** A single-file save must not undo what a version on its way changes in the other files. */
export async function assertBaseIsCurrent(sql: Sql, agent: Agent): Promise<void> {
  if (agent.lastVersionNo === agent.highWaterMark && agent.canaryVersionId === null) return;
  const rival = await sql.row(FIND_PENDING_CHANGE_OF_OTHER_FILES, { agent });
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
  const rival = await sql.row(FIND_NEWER_WORK, { agent, expected });
  if (rival) throw conflict(`${rival.createdBy} has saved v${rival.versionNo} since`);
}
