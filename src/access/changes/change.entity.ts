import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import { v7 as uuid } from 'uuid';
import type { Sql } from '../../platform/index.js';
import type { Caller } from '../caller.js';

/** One line of the log of who changed what. */
@Entity('changes')
@Index('changes_environment_idx', ['environment', 'id'])
@Index('changes_subject_idx', ['environment', 'subject', 'id'])
export class Change {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'changes_pkey' }) id!: string;
  /** Null for a change to the whole installation. */
  @Column('text', { nullable: true }) environment!: string | null;
  @Column('text') actor!: string;
  /** Such as `version.activated`. */
  @Column('text') action!: string;
  /** Such as `agent:triage`. */
  @Column('text') subject!: string;
  @Column('json') detail!: object;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
}

export type NewChange = Pick<Change, 'environment' | 'action' | 'subject'> & { detail?: object };

/** For a statement that logs by itself, and may add `from`. `changeValues` are its parameters from `$first` on. */
export const insertChange = (first: number): string =>
  `insert into pawl.changes (id, environment, actor, action, subject, detail)
   select ${[0, 1, 2, 3, 4, 5].map((offset) => `$${first + offset}`).join(', ')}`;

export function changeValues({ actor }: Pick<Caller, 'actor'>, change: NewChange): unknown[] {
  return [
    uuid(),
    change.environment,
    actor,
    change.action,
    change.subject,
    JSON.stringify(change.detail ?? {}),
  ];
}

/** Call it in the transaction that makes the change. */
export async function recordChange(tx: Sql, caller: Pick<Caller, 'actor'>, change: NewChange): Promise<void> {
  await tx.execute(insertChange(1), changeValues(caller, change));
}
