import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import { Environment } from '../access/index.js';
import type { Artifact, Snapshot } from '../projects/index.js';

/** The database refuses to update these rows. */
@Entity('artifacts')
export class ArtifactRow implements Artifact {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'artifacts_pkey' }) digest!: string;
  @Column('text') formatVersion!: string;
  @Column('bytea') payload!: Buffer;
}

@Entity('snapshots')
export class SnapshotRow implements Snapshot {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'snapshots_pkey' }) digest!: string;
  @Column('text') formatVersion!: string;
  @Column('text') compilerVersion!: string;
  @Column('text') @ForeignKey(() => Environment, { name: 'snapshots_environment_fkey' }) environment!: string;
  @Column('text') @ForeignKey(() => ArtifactRow, { name: 'snapshots_graph_fkey' }) graphDigest!: string;
  @Column('text') @ForeignKey(() => ArtifactRow, { name: 'snapshots_manifest_fkey' }) manifestDigest!: string;

  @Column('text', { nullable: true })
  @ForeignKey(() => ArtifactRow, { name: 'snapshots_schema_bundle_fkey' })
  schemaBundleDigest!: string | null;
}

/** A pointer, and not the newest row: after A, B and A again it is A. */
@Entity('current_snapshots')
export class CurrentSnapshot {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'current_snapshots_pkey' })
  @ForeignKey(() => Environment, { name: 'current_snapshots_environment_fkey' })
  environment!: string;

  @Column('text') @ForeignKey(() => SnapshotRow, { name: 'current_snapshots_digest_fkey' }) digest!: string;
}
