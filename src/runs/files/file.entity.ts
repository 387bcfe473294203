import { Column, Entity, ForeignKey, Index, PrimaryColumn } from 'typeorm';
import { Environment } from '../../access/index.js';
import { RunRow } from '../run.entity.js';

/** The kind of blob that holds a file's content. */
export const RUN_FILE = 'RUN_FILE';

/** A file that was uploaded for a param, or that a run has attached. It is kept for as long as a run has it. */
@Entity('files')
@Index('files_digest_idx', ['digest'])
export class StoredFile {
  /** Random, since whoever knows it and may start runs can give the file to an agent. */
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'files_pkey' }) id!: string;
  @Column('text')
  @ForeignKey(() => Environment, { name: 'files_environment_fkey', onDelete: 'CASCADE' })
  environment!: string;

  @Column('text') name!: string;
  @Column('double precision') bytes!: number;
  @Column('text') digest!: string;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
}

@Entity('run_files')
@Index('run_files_file_idx', ['fileId'])
export class RunFileLink {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'run_files_pkey' })
  @ForeignKey(() => RunRow, { name: 'run_files_run_fkey', onDelete: 'CASCADE' })
  runId!: string;

  @PrimaryColumn('int', { primaryKeyConstraintName: 'run_files_pkey' }) position!: number;
  @Column('uuid') @ForeignKey(() => StoredFile, { name: 'run_files_file_fkey' }) fileId!: string;
  /** The param that gave it. Null for one that the run has attached. */
  @Column('text', { nullable: true }) param!: string | null;
}

export type NewFile = Omit<StoredFile, 'createdAt'>;
export type RunFile = StoredFile & Pick<RunFileLink, 'runId' | 'position' | 'param'>;
