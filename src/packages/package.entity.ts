import { Column, Entity, PrimaryColumn, Unique } from 'typeorm';
import type { Runtime } from '../runtimes/index.js';

/** One allowed file: a wheel or an npm tarball. The mirror serves these and nothing else. */
@Entity('packages')
@Unique('packages_file_key', ['runtime', 'name', 'file'])
export class Package {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'packages_pkey' }) id!: string;
  @Column('text') runtime!: Runtime;
  @Column('text') name!: string;
  @Column('text') version!: string;
  @Column('text') file!: string;
  /** The file's SHA-256, which is its name in the blob store. */
  @Column('text') digest!: string;
  /** What npm needs to resolve without the tarball. Empty for a wheel. */
  @Column('json') manifest!: object;
  @Column('double precision') unpackedBytes!: number;
  @Column('timestamptz', { default: () => 'now()' }) allowedAt!: Date;
  @Column('timestamptz', { nullable: true }) revokedAt!: Date | null;
}
