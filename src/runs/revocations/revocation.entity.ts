import { Column, Entity, ForeignKey, Index, PrimaryColumn } from 'typeorm';
import { Environment } from '../../access/index.js';

/** A tool, an operation or a model that is cut off, whatever any snapshot grants. */
@Entity('revocations')
@Index('revocations_target_key', ['environment', 'liftedAt', 'target'], { unique: true })
export class RevocationRow {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'revocations_pkey' }) id!: string;
  @Column('text')
  @ForeignKey(() => Environment, { name: 'revocations_environment_fkey' })
  environment!: string;
  /** A tool, a call, a family of calls that ends in `.*`, or a model. */
  @Column('text') target!: string;
  @Column('text', { nullable: true }) reason!: string | null;
  @Column('text') createdBy!: string;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
  /** Infinity until then. It goes on binding the runs that began before, whose authority never grows. */
  @Column('timestamptz', { default: 'infinity', select: false }) liftedAt!: Date;
}

export type Revocation = Omit<RevocationRow, 'liftedAt'>;
