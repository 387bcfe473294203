import { Column, Entity, ForeignKey, PrimaryColumn, Unique } from 'typeorm';
import type { Scope } from '../caller.js';
import { Environment } from '../environments/environment.entity.js';

@Entity('api_keys')
@Unique('api_keys_hash_key', ['hash'])
export class ApiKey {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'api_keys_pkey' }) id!: string;
  @Column('text') @ForeignKey(() => Environment, { name: 'api_keys_environment_fkey' }) environment!: string;
  @Column('text') name!: string;
  /** The key's SHA-256. The key has 256 random bits, so a slow hash would add nothing. */
  @Column('text') hash!: string;
  @Column('text', { array: true }) scopes!: Scope[];
  /** All that a limited key may run. Both are null for any other. */
  @Column('text', { array: true, nullable: true }) agents!: string[] | null;
  @Column('text', { array: true, nullable: true }) workflows!: string[] | null;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
  @Column('timestamptz', { nullable: true }) revokedAt!: Date | null;
}
