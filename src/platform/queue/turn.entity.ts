import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import type { Json } from '../json.js';

/** Pawl's own record of a job until it is done: from its admission if it has an owner, and else from when it is taken. */
@Entity('turns')
@Index('turns_owner_idx', ['lane', 'tenant', 'owner'])
export class Turn {
  /** New each time that the job is put back, so that it fences out whoever held it before. */
  @PrimaryColumn('bigint', { primaryKeyConstraintName: 'turns_pkey' }) jobId!: string;
  @Column('text') lane!: string;
  @Column('text', { nullable: true }) tenant!: string | null;
  @Column('text', { nullable: true }) owner!: string | null;
  /** Who holds it, for as long as that worker's heartbeat lasts. */
  @Column('text', { nullable: true }) workerId!: string | null;
  /** Kept from when it is first taken, to put it back with. */
  @Column('text', { nullable: true }) task!: string | null;
  @Column('json', { nullable: true }) payload!: Json;
  /** How many tries have failed, or died with their worker. */
  @Column('int', { default: 0 }) failures!: number;
  /** What workers have handed it back for the lack of. */
  @Column('text', { array: true, default: '{}' }) needs!: string[];
  /** Why it was last put back. */
  @Column('text', { nullable: true }) cause!: string | null;
}

@Entity('backlog')
export class WaitingWork {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'backlog_pkey' }) lane!: string;
  @PrimaryColumn('text', { primaryKeyConstraintName: 'backlog_pkey' }) tenant!: string;
  @PrimaryColumn('text', { primaryKeyConstraintName: 'backlog_pkey' }) owner!: string;
  /** False for work that resumes, all of which goes first. */
  @PrimaryColumn('boolean', { primaryKeyConstraintName: 'backlog_pkey', default: true }) fresh!: boolean;
  @PrimaryColumn('bigint', { primaryKeyConstraintName: 'backlog_pkey' }) position!: string;
  @Column('text') task!: string;
  @Column('json') payload!: Json;
}

export const WHOLE_TENANT = '';

/** Without one, a tenant has no limit, and an owner may take three quarters of the lane's live slots. */
@Entity('concurrency_limits')
export class TurnLimit {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'concurrency_limits_pkey' }) lane!: string;
  @PrimaryColumn('text', { primaryKeyConstraintName: 'concurrency_limits_pkey' }) tenant!: string;
  /** An owner, or `WHOLE_TENANT`. */
  @PrimaryColumn('text', { primaryKeyConstraintName: 'concurrency_limits_pkey' }) owner!: string;
  @Column('int') max!: number;
}
