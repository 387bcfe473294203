import { Column, Entity, ForeignKey, Index, PrimaryColumn } from 'typeorm';
import { Agent } from '../../agents/index.js';

/** Stands for the agent's own state where a session's name would be. No session is empty. */
export const NO_SESSION = '';

/** An agent's own state, or that of one of its sessions. Every write locks this row first, and keeps its sums. */
@Entity('state_scopes')
@Index('state_scopes_copy_idx', ['copiedFor'], { where: 'copied_for is not null' })
export class StateScope {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'state_scopes_pkey' })
  @ForeignKey(() => Agent, { name: 'state_scopes_agent_fkey', onDelete: 'CASCADE' })
  agentId!: string;

  @PrimaryColumn('text', { primaryKeyConstraintName: 'state_scopes_pkey', collation: 'C' }) session!: string;
  /** Set on a copy, which lasts until this local run has ended. */
  @Column('uuid', { nullable: true }) copiedFor!: string | null;
  @Column('int', { default: 0 }) keys!: number;
  @Column('double precision', { default: 0 }) bytes!: number;
  @Column('timestamptz', { default: () => 'now()' }) updatedAt!: Date;
}

@Entity('state_entries')
@Index('state_entries_version_idx', ['versionId'])
export class StateEntryRow {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'state_entries_pkey' })
  @ForeignKey(() => Agent, { name: 'state_entries_agent_fkey', onDelete: 'CASCADE' })
  agentId!: string;

  @PrimaryColumn('text', { primaryKeyConstraintName: 'state_entries_pkey', collation: 'C' }) session!: string;
  @PrimaryColumn('text', { primaryKeyConstraintName: 'state_entries_pkey', collation: 'C' }) key!: string;
  /**
   * The value as its guest wrote it, so that `1.0` stays a float. Null where a candidate has deleted the key, since
   * finding it gone is reading that candidate's write.
   */
  @Column('text', { nullable: true }) json!: string | null;
  /** Of the key and the value. */
  @Column('int') bytes!: number;
  /** Its writer, which it may outlive. */
  @Column('uuid', { nullable: true }) versionId!: string | null;
  @Column('uuid') runId!: string;
  @Column('timestamptz', { default: () => 'now()' }) updatedAt!: Date;
}

export type ScopeRef = Pick<StateScope, 'agentId' | 'session'>;
/** An entry without its value, as lists give it. */
export type StateEntry = Omit<StateEntryRow, 'json'>;
