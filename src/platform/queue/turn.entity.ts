import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import type { Json } from '../json.js';

/** Pawl's own record of a job until it is done: from its admission if it has an owner, and else from when it is taken. */
@Entity('turns')
@Index('turns_owner_idx', ['lane', 'tenant', 'owner'])
export class Turn {
  /** New each time that the job is put back, so that it fences out whoever held it before. */
  @PrimaryColumn('bigint', { primaryKeyConstraintName: 'turns_pkey' }) jobId!: string;
  @Column('text') lane!: string;
  @Column('text', { nullable: true }) tenant!: string | null;
  @Column('text', { nullable: true }) owner!: string | null;
  /** Who holds it, for as long as that worker's heartbeat lasts. */
  @Column('text', { nullable: true }) workerId!: string | null;
  /** Kept from when it is first taken, to put it back with. */
  @Column('text', { nullable: true }) task!: string | null;
  @Column('json', { nullable: true }) payload!: Json;
  /** How many tries have failed, or died with their worker. */
  @Column('int', { default: 0 }) failures!: number;
  /** What a worker must have for it: room to spare if it is one of a crowd, and what it was handed back for the lack of. */
  @Column('text', { array: true, default: '{}' }) needs!: string[];
  /** Why it was last put back. */
  @Column('text', { nullable: true }) cause!: string | null;
}
