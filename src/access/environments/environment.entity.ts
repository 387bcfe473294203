import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { DriverName } from '../../platform/index.js';

@Entity('environments')
export class Environment {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'environments_pkey' }) name!: string;
  @Column('text', { nullable: true }) requiredDriver!: DriverName | null;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
}
