import { Column, Entity, PrimaryColumn } from 'typeorm';

/** What a blob is. It is written before the blob, and a blob that has none is never removed. */
@Entity('blobs')
export class BlobRecord {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'blobs_pkey' }) digest!: string;
  /** Each module names the kind that it stores. The same bytes can be stored as several. */
  @Column('text', { array: true }) kinds!: string[];
  /** When it was last stored or taken up. The row that will name it may be yet to come. */
  @Column('timestamptz', { default: () => 'now()' }) claimedAt!: Date;
}
