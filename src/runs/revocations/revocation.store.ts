import { columnsOf, statement } from '../../platform/database/index.js';
import { RunRow } from '../run.entity.js';
import { RevocationRow } from './revocation.entity.js';

const COLUMNS = columnsOf(RevocationRow, 'id', 'environment', 'target', 'reason', 'createdBy', 'createdAt');

/** A target that is already revoked keeps its row, and takes only a new reason. */
export const REVOKE = statement(
  `insert into pawl.revocations (id, environment, target, reason, created_by)
   values (:id, :environment, :target, :reason, :createdBy)
   on conflict (environment, lifted_at, target) do update set reason = coalesce(:reason, revocations.reason)
   returning ${COLUMNS}`,
  COLUMNS,
);

export const LIFT = statement(
  `update pawl.revocations set lifted_at = now()
   where environment = :environment and target = :target and lifted_at = 'infinity'`,
);

/** The targets that bind the row named `run`. A child is bound from the start of its family. */
export const REVOKED_TARGETS = `array(
  select target from pawl.revocations where environment = run.environment
    and lifted_at > coalesce((select created_at from pawl.agent_runs where id = run.lineage[1]), run.created_at))`;

export const SNAPSHOTS_IN_USE = statement(
  'select distinct snapshot_digest from pawl.agent_runs where environment = :environment and finished_at is null',
  columnsOf(RunRow, 'snapshotDigest'),
);
