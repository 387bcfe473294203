import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Sql } from '../database/database.js';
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

export async function beat(sql: Sql, worker: Omit<Heartbeat, 'seenAt'>): Promise<void> {
  await sql.execute(
    `insert into pawl.heartbeats (worker_id, host, pid, slots, lacks, draining, started_at)
     select * from json_to_record($1) as worker (
       "workerId" text, host text, pid int, slots json, lacks json, draining boolean, "startedAt" timestamptz)
     on conflict (worker_id) do update set seen_at = now(), lacks = excluded.lacks, draining = excluded.draining`,
    [JSON.stringify(worker)],
  );
}

export async function signOff(sql: Sql, workerId: string): Promise<void> {
  await sql.execute('delete from pawl.heartbeats where worker_id = $1', [workerId]);
}

export async function forgetSilent(sql: Sql, timeoutSeconds: number): Promise<void> {
  await sql.execute('delete from pawl.heartbeats where seen_at < now() - make_interval(secs => $1)', [
    timeoutSeconds,
  ]);
}
