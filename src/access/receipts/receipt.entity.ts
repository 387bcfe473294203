import { Column, Entity, Index, PrimaryColumn } from 'typeorm';

/** A request that came with an idempotency key, and what it was answered. */
@Entity('receipts')
@Index('receipts_expires_at_idx', ['expiresAt'])
export class Receipt {
  /** Of the API key and the idempotency key together. */
  @PrimaryColumn('text', { primaryKeyConstraintName: 'receipts_pkey' }) hash!: string;
  /** Tells apart the uses of one idempotency key that are more than a day apart. */
  @Column('uuid') id!: string;
  @Column('text') requestHash!: string;
  /** Null while the request is at work. It may hold a new key, so it is encrypted under its sender's keys. */
  @Column('bytea', { nullable: true }) sealedAnswer!: Buffer | null;
  @Column('timestamptz') expiresAt!: Date;
}
