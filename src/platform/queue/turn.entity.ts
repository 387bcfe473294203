/**
 * Limits and fairness. Work that has an owner gets a job only together with a turn, and an owner has few turns.
 * The rest waits in the backlog, where no worker looks, so the queue itself stays short for everybody else.
 *
 * `pawl.enqueue` takes a turn or joins the backlog, and a trigger passes the turn on when the job is deleted.
 * Both run inside statements that are sent anyway, under one lock per lane and tenant.
 */
import type { DatabaseError } from 'pg';
import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import type { Sql } from '../database/database.js';
import { DomainError, hasCode } from '../errors.js';
import type { Json } from '../json.js';

/** Held for as long as its job exists. */
@Entity('turns')
@Index('turns_owner_idx', ['lane', 'tenant', 'owner'])
export class Turn {
  @PrimaryColumn('bigint', { primaryKeyConstraintName: 'turns_pkey' }) jobId!: string;
  @Column('text') lane!: string;
  @Column('text') tenant!: string;
  @Column('text') owner!: string;
}

@Entity('backlog')
export class WaitingWork {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'backlog_pkey' }) lane!: string;
  @PrimaryColumn('text', { primaryKeyConstraintName: 'backlog_pkey' }) tenant!: string;
  @PrimaryColumn('text', { primaryKeyConstraintName: 'backlog_pkey' }) owner!: string;
  /** Only withdrawn work leaves gaps, so the two ends bound the length. */
  @PrimaryColumn('bigint', { primaryKeyConstraintName: 'backlog_pkey' }) position!: string;
  @Column('text') task!: string;
  @Column('json') payload!: Json;
}

export const WHOLE_TENANT = '';

/** Without one, a tenant has no limit, and an owner may take three quarters of the lane's live slots. */
@Entity('concurrency_limits')
export class TurnLimit {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'concurrency_limits_pkey' }) lane!: string;
  @PrimaryColumn('text', { primaryKeyConstraintName: 'concurrency_limits_pkey' }) tenant!: string;
  /** An owner, or `WHOLE_TENANT`. */
  @PrimaryColumn('text', { primaryKeyConstraintName: 'concurrency_limits_pkey' }) owner!: string;
  @Column('int') max!: number;
}

/** Admits the work that fits since a limit was raised or a worker arrived. */
export async function advanceBacklog(sql: Sql): Promise<void> {
  const waiting = await sql.rows<Turn>('select distinct lane, tenant from pawl.backlog');
  for (const { lane, tenant } of waiting)
    await sql.execute(`select pawl.advance($1, $2, '')`, [lane, tenant]);
}

/** Takes out an owner's waiting work whose event has this value under `key`. In a transaction, it could deadlock with a turn that is passed on. */
export async function withdraw(
  sql: Sql,
  { lane, tenant, owner }: Omit<Turn, 'jobId'>,
  key: string,
  value: string,
): Promise<void> {
  await sql.execute(
    `delete from pawl.backlog where (lane, tenant, owner) = ($1, $2, $3) and position = (
       select position from pawl.backlog where (lane, tenant, owner) = ($1, $2, $3) and payload ->> $4 = $5
       order by position limit 1) and payload ->> $4 = $5`,
    [lane, tenant, owner, key, value],
  );
}

/** Any statement may enqueue, so every error passes through here. */
export function explainFullBacklog(error: unknown): never {
  if (!hasCode(error, 'PWL01')) throw error;
  throw new DomainError(
    'QUEUE_FULL',
    `The backlog is at its limit of ${(error as DatabaseError).detail} (PAWL_MAX_BACKLOG). Try again when some of it has run.`,
  );
}
