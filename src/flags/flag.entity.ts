import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('flags')
export class StoredFlag {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'flags_pkey' }) name!: string;
  @Column('boolean') enabled!: boolean;
}
