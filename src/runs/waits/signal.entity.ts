import { Column, Entity, ForeignKey, Index, PrimaryColumn, Unique } from 'typeorm';
import type { Json } from '../../platform/index.js';
import { RunRow } from '../run.entity.js';

export const SIGNAL_NAME = /^[^\p{Cc}\p{Cs}]{1,200}$/u;
export const SIGNAL_NAME_RULE = "A signal's name has 1 to 200 characters, and no control character.";

/** Something that a run has been told. It is kept until a `wait` of its name takes it. */
@Entity('run_signals')
@Unique('run_signals_idempotency_key', ['runId', 'name', 'idempotencyKey'])
@Index('run_signals_taken_idx', ['runId', 'takenBy', 'name', 'position'])
export class RunSignalRow {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'run_signals_pkey' })
  @ForeignKey(() => RunRow, { name: 'run_signals_run_fkey', onDelete: 'CASCADE' })
  runId!: string;

  @PrimaryColumn('int', { primaryKeyConstraintName: 'run_signals_pkey' }) position!: number;
  @Column('text') name!: string;
  @Column('json') payload!: Json;
  /** A digest of the sender's key. */
  @Column('text', { nullable: true }) idempotencyKey!: string | null;
  @Column('text') createdBy!: string;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
  /** The number of the call that has it. */
  @Column('int', { nullable: true }) takenBy!: number | null;
}

/** A URL that a run has handed out, a POST to which is a signal. */
@Entity('run_callbacks')
@Index('run_callbacks_run_idx', ['runId'])
export class RunCallback {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'run_callbacks_pkey' }) tokenDigest!: string;
  @Column('uuid')
  @ForeignKey(() => RunRow, { name: 'run_callbacks_run_fkey', onDelete: 'CASCADE' })
  runId!: string;
  @Column('text') name!: string;
}
