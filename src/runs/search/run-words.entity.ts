import { Column, Entity, ForeignKey, Index, PrimaryColumn } from 'typeorm';
import { RunRow } from '../run.entity.js';

/** What a search finds a run by: its short id, session, params and error. Triggers on agent_runs write it. */
@Entity('run_words')
@Index('run_words_idx', { synchronize: false })
export class RunWords {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'run_words_pkey' })
  @ForeignKey(() => RunRow, { name: 'run_words_run_fkey', onDelete: 'CASCADE' })
  runId!: string;

  @Column('tsvector') words!: string;
}
