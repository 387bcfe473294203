import { v7 as uuid } from 'uuid';
import type { Sql } from '../../platform/database/index.js';
import type { Caller } from '../caller.js';
import type { Change } from './change.entity.js';

export type NewChange = Pick<Change, 'environment' | 'action' | 'subject'> & { detail?: object };

/** For a statement that logs by itself, and may add `from`. Give it `change: changeBy(...)`. */
export const INSERT_CHANGE = `insert into pawl.changes (id, environment, actor, action, subject, detail)
  select :change.id, :change.environment, :change.actor, :change.action, :change.subject, :change.detail`;

export function changeBy({ actor }: Pick<Caller, 'actor'>, change: NewChange): object {
  return { ...change, id: uuid(), actor, detail: JSON.stringify(change.detail ?? {}) };
}

/** Call it in the transaction that makes the change. */
export async function recordChange(tx: Sql, caller: Pick<Caller, 'actor'>, change: NewChange): Promise<void> {
  await tx.execute(INSERT_CHANGE, { change: changeBy(caller, change) });
}
