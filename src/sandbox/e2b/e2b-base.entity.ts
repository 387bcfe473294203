import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A saved machine at E2B, which holds Pawl's programs and one layer. E2B calls it a snapshot. */
@Entity('e2b_bases')
export class E2bBase {
  /** Made from the digests of what it holds. */
  @PrimaryColumn('text', { primaryKeyConstraintName: 'e2b_bases_pkey' }) name!: string;
  /** E2B's own for it. */
  @Column('text') snapshotId!: string;
  @Column('timestamptz', { default: () => 'now()' }) usedAt!: Date;
}
