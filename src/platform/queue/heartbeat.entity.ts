import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Lack } from './fitness.js';

/** A worker process, and when it last showed life. */
@Entity('heartbeats')
export class Heartbeat {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'heartbeats_pkey' }) workerId!: string;
  @Column('text') host!: string;
  @Column('int') pid!: number;
  /** By lane. */
  @Column('json') slots!: Record<string, number>;
  @Column('json') lacks!: Lack[];
  @Column('boolean') draining!: boolean;
  @Column('timestamptz') startedAt!: Date;
  @Column('timestamptz', { default: () => 'now()' }) seenAt!: Date;
}
