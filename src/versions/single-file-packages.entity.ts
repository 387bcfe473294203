import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Sql } from '../platform/index.js';
import { REQUIREMENTS_FILE, type Lock, type Runtime } from '../runtimes/index.js';
import type { FileIndex } from './version.entity.js';

/** The packages that every single-file run of a runtime gets. */
@Entity('single_file_packages')
export class SingleFilePackages {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'single_file_packages_pkey' }) runtime!: Runtime;
  @Column('text', { array: true }) specs!: string[];
  /** The digest of a requirements file that asks for them. */
  @Column('text') fileDigest!: string;
  @Column('json') lock!: Lock;
}

/** What a version needs beside its entrypoint to have the same packages as a single-file run. */
export async function singleFileRequirements(sql: Sql, runtime: Runtime): Promise<FileIndex> {
  const row = await sql.row<SingleFilePackages>(
    'select file_digest from pawl.single_file_packages where runtime = $1',
    [runtime],
  );
  return row ? { [REQUIREMENTS_FILE[runtime]]: row.fileDigest } : {};
}
