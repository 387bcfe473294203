import { Column, Entity, PrimaryColumn } from 'typeorm';
import { QUEUE_SCHEMA } from '../database/data-source.js';
import type { Sql } from '../database/database.js';

/** A lane of one worker process, and when it last showed life. */
@Entity('heartbeats')
export class Heartbeat {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'heartbeats_pkey' }) poolId!: string;
  @Column('text') host!: string;
  @Column('int') pid!: number;
  @Column('text') lane!: string;
  @Column('int') slots!: number;
  @Column('timestamptz', { default: () => 'now()' }) seenAt!: Date;
}

export async function beat(sql: Sql, pools: Omit<Heartbeat, 'seenAt'>[]): Promise<void> {
  await sql.execute(
    `insert into pawl.heartbeats (pool_id, host, pid, lane, slots)
     select * from json_to_recordset($1) as pool ("poolId" text, host text, pid int, lane text, slots int)
     on conflict (pool_id) do update set seen_at = now()`,
    [JSON.stringify(pools)],
  );
}

/** Frees the jobs of workers that fell silent. Left to itself, graphile-worker would wait four hours. */
export async function freeJobsOfSilentWorkers(sql: Sql, timeoutSeconds: number): Promise<void> {
  await sql.execute('delete from pawl.heartbeats where seen_at < now() - make_interval(secs => $1)', [
    timeoutSeconds,
  ]);
  await sql.execute(
    `select ${QUEUE_SCHEMA}.force_unlock_workers(array_agg(distinct locked_by))
     from ${QUEUE_SCHEMA}.jobs
     where locked_at < now() - make_interval(secs => $1)
       and locked_by not in (select pool_id from pawl.heartbeats)
     having count(*) > 0`,
    [timeoutSeconds],
  );
}
