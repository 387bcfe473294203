import { Column, Entity, PrimaryColumn } from 'typeorm';

/** What one lock installed to on one interpreter. */
@Entity('layers')
export class Layer {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'layers_pkey' }) lockDigest!: string;
  @PrimaryColumn('text', { primaryKeyConstraintName: 'layers_pkey' }) identity!: string;
  /** Its name in the blob store. */
  @Column('text') digest!: string;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
}
