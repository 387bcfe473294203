import { Entity, PrimaryColumn } from 'typeorm';

/** The id of a key that the installation encrypts and signs with. It gives nothing of the key away. */
@Entity('installation_keys')
export class InstallationKey {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'installation_keys_pkey' }) id!: string;
}
