import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import { RunRow } from '../run.entity.js';
import type { Seen } from './seen.js';

/** What a run saw after its journal's last entry. Nothing was sent on the strength of it, so only a rehearsal reads it. */
@Entity('epilogues')
export class Epilogue {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'epilogues_pkey' })
  @ForeignKey(() => RunRow, { name: 'epilogues_run_fkey', onDelete: 'CASCADE' })
  runId!: string;

  @Column('int') attempt!: number;
  @Column('json') seen!: Seen;
}
