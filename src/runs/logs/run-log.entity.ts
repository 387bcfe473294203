import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import { RunRow } from '../run.entity.js';

/** A piece of a run's log. It is UTF-8, in `bytea` because `text` cannot hold a NUL. */
@Entity('run_logs')
export class RunLog {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'run_logs_pkey' })
  @ForeignKey(() => RunRow, { name: 'run_logs_run_fkey', onDelete: 'CASCADE' })
  runId!: string;

  @PrimaryColumn('int', { primaryKeyConstraintName: 'run_logs_pkey' }) position!: number;
  @Column('bytea') chunk!: Buffer;
}
