import { Entity, ForeignKey, Index, PrimaryColumn } from 'typeorm';
import { RunRow } from '../run.entity.js';

/** Keeps a blob for as long as the run whose journal names it. */
@Entity('journal_blobs')
export class JournalBlobRow {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'journal_blobs_pkey' })
  @ForeignKey(() => RunRow, { name: 'journal_blobs_run_fkey', onDelete: 'CASCADE' })
  runId!: string;

  @Index('journal_blobs_digest_idx')
  @PrimaryColumn('text', { primaryKeyConstraintName: 'journal_blobs_pkey' })
  digest!: string;
}
