import { Column, Entity, ForeignKey, Index, PrimaryColumn } from 'typeorm';
import { RunRow, type RunError } from '../runs/index.js';
import { Trigger } from './trigger.entity.js';

export enum FiringOutcome {
  STARTED = 'STARTED',
  SIGNALLED = 'SIGNALLED',
  FILTERED = 'FILTERED',
  FAILED = 'FAILED',
}

/** What came of one of a schedule's times, or of one delivery to a webhook. */
@Entity('firings')
@Index('firings_trigger_idx', ['triggerId', 'id'])
@Index('firings_run_idx', ['runId'], { where: 'run_id is not null' })
@Index('firings_due_key', ['triggerId', 'dueAt'], { unique: true, where: 'due_at is not null' })
@Index('firings_delivery_key', ['triggerId', 'deliveryId'], {
  unique: true,
  where: `delivery_id is not null and outcome in ('STARTED', 'SIGNALLED')`,
})
export class Firing {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'firings_pkey' }) id!: string;
  @Column('uuid')
  @ForeignKey(() => Trigger, { name: 'firings_trigger_fkey', onDelete: 'CASCADE' })
  triggerId!: string;

  @Column('text') outcome!: FiringOutcome;
  @Column('uuid', { nullable: true })
  @ForeignKey(() => RunRow, { name: 'firings_run_fkey', onDelete: 'SET NULL' })
  runId!: string | null;

  @Column('json', { nullable: true }) error!: RunError | null;
  @Column('timestamptz', { nullable: true }) dueAt!: Date | null;
  /** How many later times had passed as well when it fired. It stands for those too. */
  @Column('int', { default: 0 }) missed!: number;
  @Column('text', { nullable: true }) deliveryId!: string | null;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
}

export type NewFiring = Pick<Firing, 'outcome'> & Partial<Omit<Firing, 'id' | 'triggerId' | 'createdAt'>>;

export const failedWith = ({ code, message }: RunError): NewFiring => ({
  outcome: FiringOutcome.FAILED,
  error: { code, message },
});
