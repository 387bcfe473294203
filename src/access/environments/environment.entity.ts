import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('environments')
export class Environment {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'environments_pkey' }) name!: string;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
}
