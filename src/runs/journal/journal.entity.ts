import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import { RunRow } from '../run.entity.js';
import type { Abridgement, EntryType } from './entry.js';

/** A trigger refuses to change a row, and to delete one while its run exists. */
@Entity('run_journal')
export class JournalRow {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'run_journal_pkey' })
  @ForeignKey(() => RunRow, { name: 'run_journal_run_fkey', onDelete: 'CASCADE' })
  runId!: string;

  @PrimaryColumn('int', { primaryKeyConstraintName: 'run_journal_pkey' }) position!: number;
  @Column('int') attempt!: number;
  @Column('text') type!: EntryType;
  @Column('json') detail!: object;
  @Column('bytea') body!: Buffer;
  @Column('json', { nullable: true }) abridgement!: Abridgement | null;
  @Column('timestamptz') createdAt!: Date;
  @Column('text') mac!: string;
}
