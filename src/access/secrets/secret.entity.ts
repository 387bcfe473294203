import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import { Environment } from '../environments/environment.entity.js';

@Entity('secrets')
export class SecretRow {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'secrets_pkey' })
  @ForeignKey(() => Environment, { name: 'secrets_environment_fkey' })
  environment!: string;

  /** A name with a colon belongs to a feature. No list shows it, and no `env:` reference can spell it. */
  @PrimaryColumn('text', { primaryKeyConstraintName: 'secrets_pkey' }) name!: string;
  /** As `Keyring.seal` gives it. */
  @Column('text') sealed!: string;
  @Column('text') updatedBy!: string;
  @Column('timestamptz', { default: () => 'now()' }) updatedAt!: Date;
}

export type SecretKey = Pick<SecretRow, 'environment' | 'name'>;
export type SealedSecret = SecretKey & Pick<SecretRow, 'sealed'>;

/** All that is ever shown of a secret. */
export type Secret = Pick<SecretRow, 'name' | 'updatedBy' | 'updatedAt'> & { readable: boolean };

export const SECRET_NAME = /^[A-Za-z_]\w{0,127}$/;

/** Of the secrets that hold tokens which Pawl obtained. The rest of the name is the secret that they came from, if one. */
export const TOKENS_PREFIX = 'token:';
