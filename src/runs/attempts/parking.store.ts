// A parked run has no attempt and no job. Only the settling of one of its waits, or a cancel, moves it on.
import { columnsOf, notify, prepared, type Sql } from '../../platform/database/index.js';
import type { Queue } from '../../platform/queue/index.js';
import { RunQueued, RunRow, signalsOf, type RunSummary } from '../run.entity.js';
import { SUMMARY } from '../run.store.js';

export type LockedRun = RunSummary & Pick<RunRow, 'parkedAt'>;

export const LOCKED = [SUMMARY, columnsOf(RunRow, 'parkedAt')] as const;

const LOCK_FAMILY = prepared(
  `select pg_advisory_xact_lock(hashtextextended(coalesce(lineage[1], id)::text, 0)) from pawl.agent_runs where id = :id`,
);
const LOCK_RUN = prepared(
  `select ${LOCKED.join()} from pawl.agent_runs where id = :id for no key update`,
  ...LOCKED,
);

/** The changes that end a stretch of being parked. */
export const UNPARKED = `parked_at = null, suspended_ms = suspended_ms +
  case status when 'SUSPENDED' then coalesce(extract(epoch from now() - parked_at) * 1000, 0) else 0 end`;

/** A parked run shows as running for as long as a child of it is at work, so whoever waits for its result waits on. */
const SHOWN = `case when exists (select from pawl.agent_runs
  where parent_id = :id and finished_at is null and status in ('QUEUED', 'RUNNING')) then 'RUNNING' else 'SUSPENDED' end`;

const PARK = prepared(
  `update pawl.agent_runs set parked_at = now(), status = ${SHOWN} where id = :id
   returning ${notify(':changed')}, ${notify(':rested')}`,
);
const SHOW = prepared(
  `update pawl.agent_runs set status = ${SHOWN} where id = :id and parked_at is not null and status <> ${SHOWN}
   returning ${notify(':changed')}, ${notify(':rested')}`,
);
const WAKE = prepared(
  `update pawl.agent_runs set status = 'QUEUED', ${UNPARKED} where id = :id returning ${notify(':changed')}`,
);

/** One lock for a run's whole family puts its waits, endings and cancels in order, whichever way they travel. */
export async function lockRun(tx: Sql, id: string): Promise<LockedRun | null> {
  await tx.execute(LOCK_FAMILY, { id });
  return lockRelative(tx, id);
}

/** For a transaction that holds the family's lock. */
export const lockRelative = (tx: Sql, id: string): Promise<LockedRun | null> => tx.row(LOCK_RUN, { id });

export async function park(tx: Sql, run: LockedRun): Promise<void> {
  await tx.execute(PARK, signalsOf(run.id));
  await showInAncestors(tx, run);
}

/** Make it the last thing in its transaction, since publishing takes a lock. */
export async function wake(tx: Sql, queue: Queue, run: LockedRun): Promise<void> {
  const { id: runId, environment, agentId, versionId, workflow } = run;
  await tx.execute(WAKE, signalsOf(runId));
  await showInAncestors(tx, run);
  await queue.publish(tx, RunQueued, {
    runId,
    environment,
    agentId,
    versionId,
    workflow,
    standing: 'resumed',
  });
}

export async function showInAncestors(tx: Sql, { lineage }: Pick<RunRow, 'lineage'>): Promise<void> {
  for (const id of lineage.toReversed()) if ((await tx.execute(SHOW, signalsOf(id))) === 0) return;
}
