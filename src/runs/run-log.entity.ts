import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import { SIGNAL_CHANNEL, type Sql } from '../platform/index.js';
import { logSignal, RunRow } from './run.entity.js';

/** A piece of a run's log. It is UTF-8, in `bytea` because `text` cannot hold a NUL. */
@Entity('run_logs')
export class RunLog {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'run_logs_pkey' })
  @ForeignKey(() => RunRow, { name: 'run_logs_run_fkey', onDelete: 'CASCADE' })
  runId!: string;

  @PrimaryColumn('int', { primaryKeyConstraintName: 'run_logs_pkey' }) position!: number;
  @Column('bytea') chunk!: Buffer;
}

/** For a statement whose $1 is the run's id. */
export const NEXT_LOG_POSITION =
  '(select coalesce(max(position), 0) + 1 from pawl.run_logs where run_id = $1)';

/** Writes nothing for an attempt that has been overtaken. */
export async function appendLog(
  sql: Sql,
  { id, attempt }: Pick<RunRow, 'id' | 'attempt'>,
  text: string,
): Promise<void> {
  if (!text) return;
  await sql.execute(
    `insert into pawl.run_logs (run_id, position, chunk)
     select id, ${NEXT_LOG_POSITION}, $3
     from pawl.agent_runs where id = $1 and attempt = $2 and status = 'RUNNING' for share
     returning pg_notify('${SIGNAL_CHANNEL}', $4)`,
    [id, attempt, Buffer.from(text), logSignal(id)],
  );
}
