// What a change to a workflow's run, or to its child, means for the other. A child is locked before its parent.
import { SIGNAL_CHANNEL, type Sql } from '../../platform/index.js';
import { restSignal, runSignal, SUMMARY_COLUMNS, type RunStatus, type RunSummary } from '../run.entity.js';

/** A workflow that waits for a child has no attempt of its own under way, and shows the child's standing. */
export async function setParentStatus(
  tx: Sql,
  { parentId }: Pick<RunSummary, 'parentId'>,
  status: RunStatus.QUEUED | RunStatus.RUNNING | RunStatus.SUSPENDED,
): Promise<void> {
  if (parentId === null) return;
  await tx.execute(
    `update pawl.agent_runs set status = $2 where id = $1 and finished_at is null
     returning pg_notify('${SIGNAL_CHANNEL}', $3), pg_notify('${SIGNAL_CHANNEL}', $4)`,
    [parentId, status, runSignal(parentId), restSignal(parentId)],
  );
}

/** The child that a run is waiting for. Steps go one by one, so there is one at most. */
export async function lockChild(
  tx: Sql,
  run: Pick<RunSummary, 'id' | 'workflow'>,
): Promise<RunSummary | null> {
  if (run.workflow === null) return null;
  return tx.row<RunSummary>(
    `select ${SUMMARY_COLUMNS} from pawl.agent_runs where parent_id = $1 and finished_at is null for no key update`,
    [run.id],
  );
}
