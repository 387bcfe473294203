import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Lock, Runtime } from '../runtimes/index.js';

/** The packages that every single-file run of a runtime gets. */
@Entity('single_file_packages')
export class SingleFilePackages {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'single_file_packages_pkey' }) runtime!: Runtime;
  @Column('text', { array: true }) specs!: string[];
  /** The digest of a requirements file that asks for them. */
  @Column('text') fileDigest!: string;
  @Column('json') lock!: Lock;
}
