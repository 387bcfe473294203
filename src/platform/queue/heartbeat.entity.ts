import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Sql } from '../database/database.js';

/** A lane of one worker process, and when it last showed life. */
@Entity('heartbeats')
export class Heartbeat {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'heartbeats_pkey' }) poolId!: string;
  @Column('text', { default: '' }) workerId!: string;
  @Column('text') host!: string;
  @Column('int') pid!: number;
  @Column('text') lane!: string;
  @Column('int') slots!: number;
  @Column('boolean', { default: false }) draining!: boolean;
  @Column('timestamptz', { default: () => 'now()' }) startedAt!: Date;
  @Column('timestamptz', { default: () => 'now()' }) seenAt!: Date;
}

export async function beat(sql: Sql, pools: Omit<Heartbeat, 'seenAt'>[]): Promise<void> {
  await sql.execute(
    `insert into pawl.heartbeats (pool_id, worker_id, host, pid, lane, slots, draining, started_at)
     select * from json_to_recordset($1) as pool (
       "poolId" text, "workerId" text, host text, pid int, lane text, slots int, draining boolean, "startedAt" timestamptz)
     on conflict (pool_id) do update set seen_at = now(), draining = excluded.draining`,
    [JSON.stringify(pools)],
  );
}
