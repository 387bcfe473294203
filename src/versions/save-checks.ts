import type { Agent } from '../agents/index.js';
import type { Sql } from '../platform/database/index.js';
import { DomainError } from '../platform/index.js';
import { hasCodeWithoutVersion } from './activation.store.js';
import { FIND_BY_NUMBER, FIND_PENDING_CHANGE_OF_OTHER_FILES, READ_HEADS } from './version.store.js';

/** What the author of a change has seen. Whatever is left out is not checked. */
export interface Expected {
  /** The agent's head version, or 0 for none. */
  expectedVersion?: number | null;
  /** Its `code`, or an empty text for none. */
  expectedCode?: string | null;
}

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

export async function assertExpected(sql: Sql, agent: Agent, expected: Expected): Promise<void> {
  const conflict = await findConflict(sql, agent, expected);
  if (conflict) throw conflict;
}

/** A change must neither overwrite newer work that is live or can still go live, nor bring back what was undone. */
export async function findConflict(sql: Sql, agent: Agent, expected: Expected): Promise<DomainError | null> {
  const { expectedVersion, expectedCode } = expected;
  const conflict = (field: keyof Expected, what: string): DomainError =>
    new DomainError('VERSION_CONFLICT', `${what}. Look at what has changed, and go on from there.`, {
      field,
    });
  const namesCode = typeof expectedCode === 'string';
  const moved =
    typeof expectedVersion === 'number' && (await describeMove(sql, agent, expectedVersion, namesCode));
  if (moved) return conflict('expectedVersion', moved);
  return namesCode && expectedCode !== (agent.code ?? '')
    ? conflict('expectedCode', 'Other code has been saved since')
    : null;
}

async function describeMove(
  sql: Sql,
  agent: Agent,
  expected: number,
  namesCode: boolean,
): Promise<string | null> {
  if (expected > agent.lastVersionNo) return `There is no v${expected}`;
  if (hasCodeWithoutVersion(agent) && expected > 0) return `A single file has replaced v${expected}`;
  const head = await sql.row(READ_HEADS, { agentIds: [agent.id] });
  if (head?.number === expected) return null;
  // Adopting the single file changes no code.
  if (head?.legacy && expected === 0 && namesCode) return null;
  if (head && head.number > expected) return `${head.createdBy} has saved v${head.number} since`;
  if (expected === 0 || expected > agent.highWaterMark) return null;
  const base = await sql.one(FIND_BY_NUMBER, { agentId: agent.id, number: expected });
  const fate = base.canary?.verdict?.state === 'WITHDRAWN' ? 'withdrawn' : 'undone';
  return `v${expected} has been ${fate} since`;
}
