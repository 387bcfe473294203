import { Injectable } from '@nestjs/common';
import { changeBy, recordChange, type Caller } from '../access/index.js';
import { subjectOf, type Agent } from '../agents/index.js';
import { Database, type Sql, type Statement } from '../platform/database/index.js';
import { Queue, Topic } from '../platform/queue/index.js';
import {
  ACTIVATE,
  adopt,
  LOCK_CANARY,
  lockAgent,
  PROMOTE_CANARY,
  ROLL_BACK,
  SET_ARCHIVED,
  setCanarySlots,
  START_CANARY,
  WITHDRAW_CANARY,
} from './activation.store.js';
import type { CanaryPlan, CanaryVerdict } from './canary.js';
import { assertExpected, type Expected } from './save-checks.js';
import { changeTo, type Version } from './version.entity.js';

export const CanaryWithdrawn = new Topic<{ versionId: string; reason: string }>('canary.withdrawn');

/** Who decided, and why. */
export type Decider = Pick<Caller, 'actor'> & { reason?: string | null };

/** What a move changed in its agent. Null when its condition did not hold, and it changed nothing. */
export type Moved = Partial<Agent> | null;

/** Changes which versions an agent serves. The releases module decides, and this one writes. */
@Injectable()
export class ActivationsService {
  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
  ) {}

  /** Forward only. With a plan it starts a canary, unless nothing is serving that it could be compared with. */
  async promote(version: Version, by: Decider, plan?: CanaryPlan, sql: Sql = this.database): Promise<Moved> {
    const record = { ...plan, startedAt: new Date() };
    const started =
      plan && (await move(sql, START_CANARY, version, by, 'canary.started', plan, { stamp: record }));
    return started ?? move(sql, ACTIVATE, version, by, 'version.promoted');
  }

  /** Makes a version of the single file that is serving, so that a rollback does not discard it. */
  adopt(agent: Agent, expected: Expected): Promise<Agent> {
    return this.database.transaction(async (tx) => {
      const locked = await lockAgent(tx, agent.id);
      await assertExpected(tx, locked, expected);
      return adopt(tx, locked);
    });
  }

  /** Null when the version has no image, or the agent has changed since it was read. */
  async rollBack(agent: Agent, version: Version, by: Decider, expected: Expected): Promise<Moved> {
    await assertExpected(this.database, agent, expected);
    return move(this.database, ROLL_BACK, version, by, 'version.rolledBack', {}, { agent });
  }

  /** Null unless the version is the candidate. */
  endCanary(
    version: Version,
    by: Decider,
    { state, evidence }: Pick<CanaryVerdict, 'state' | 'evidence'>,
  ): Promise<Moved> {
    const stamp = { state, evidence, reason: by.reason ?? null, decidedAt: new Date() };
    if (state === 'PROMOTED')
      return move(this.database, PROMOTE_CANARY, version, by, 'canary.promoted', { evidence }, { stamp });
    return this.database.transaction(async (tx) => {
      const moved = await move(tx, WITHDRAW_CANARY, version, by, 'canary.withdrawn', { evidence }, { stamp });
      const reason = by.reason ?? `${by.actor} withdrew it.`;
      if (moved) await this.queue.publish(tx, CanaryWithdrawn, { versionId: version.id, reason });
      return moved;
    });
  }

  /** Sets how many more runs may bind a candidate on trial. None can bind it while `count` runs. */
  recountTrial({ id, agentId }: Version, count: (tx: Sql) => Promise<number | null>): Promise<void> {
    return this.database.transaction(async (tx) => {
      const onTrial = (await tx.row(LOCK_CANARY, { agentId, id }))?.canarySlots ?? null;
      if (onTrial !== null) await setCanarySlots(tx, agentId, await count(tx));
    });
  }

  /** Asking for the state that it is in changes nothing. */
  setArchived(agent: Agent, archived: boolean, by: Decider, expected: Expected): Promise<Agent> {
    return this.database.transaction(async (tx) => {
      const locked = await lockAgent(tx, agent.id);
      if ((locked.archivedAt !== null) === archived) return locked;
      await assertExpected(tx, locked, expected);
      const changed = await tx.one(SET_ARCHIVED, { id: agent.id, archived });
      const action = archived ? 'agent.archived' : 'agent.restored';
      await recordChange(tx, by, { ...subjectOf(agent), action, detail: { reason: by.reason ?? undefined } });
      return changed;
    });
  }
}

function move(
  sql: Sql,
  statement: Statement<Partial<Agent>>,
  version: Version,
  by: Decider,
  action: string,
  detail: object = {},
  values: { stamp?: object; agent?: Agent } = {},
): Promise<Moved> {
  const change = changeTo(version, action, { ...detail, reason: by.reason ?? undefined });
  return sql.row(statement, { id: version.id, change: changeBy(by, change), ...values });
}
