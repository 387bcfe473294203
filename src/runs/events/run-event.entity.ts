import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import type { Json } from '../../platform/index.js';
import { RunRow } from '../run.entity.js';

/** A value that a run has emitted. */
@Entity('run_events')
export class RunEventRow {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'run_events_pkey' })
  @ForeignKey(() => RunRow, { name: 'run_events_run_fkey', onDelete: 'CASCADE' })
  runId!: string;

  /** From 1, with no gaps. */
  @PrimaryColumn('int', { primaryKeyConstraintName: 'run_events_pkey' }) position!: number;
  @Column('json') value!: Json;
  @Column('int') bytes!: number;
  /** The values from that position up to this one came of a model's answer that was lost with its worker. */
  @Column('int', { nullable: true }) replacesFrom!: number | null;
}

export type RunEvent = Pick<RunEventRow, 'position' | 'value' | 'replacesFrom'>;

/** Sent when a run's stream grows. */
export const eventSignal = (id: string): string => `run-event:${id}`;
