import { Column, Entity, Index, PrimaryColumn } from 'typeorm';

/** A token that stands in for a key for a while: a browser's session, or a link that opens one. */
@Entity('sessions')
@Index('sessions_expires_at_idx', ['expiresAt'])
export class Session {
  /** The token's SHA-256. */
  @PrimaryColumn('text', { primaryKeyConstraintName: 'sessions_pkey' }) hash!: string;
  @Column('text') kind!: 'SESSION' | 'LINK';
  /** Encrypted under the token, so the database alone gives no key away. */
  @Column('bytea') sealedKey!: Buffer;
  @Column('timestamptz') expiresAt!: Date;
}
