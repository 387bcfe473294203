import { Column, Entity, ForeignKey, Index, PrimaryColumn } from 'typeorm';
import { RunRow } from '../run.entity.js';

/** When a parked run's first wait runs out, while that is still far off. */
@Entity('alarms')
@Index('alarms_due_idx', ['dueAt'])
export class Alarm {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'alarms_pkey' })
  @ForeignKey(() => RunRow, { name: 'alarms_run_fkey', onDelete: 'CASCADE' })
  runId!: string;

  @Column('timestamptz') dueAt!: Date;
}
