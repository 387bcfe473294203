import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Json } from '../json.js';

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
