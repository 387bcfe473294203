import { columnsOf, computed, statement } from '../../platform/database/index.js';
import { RunRow } from '../run.entity.js';
import { Approval } from './approval.entity.js';

/** An approval without its arguments, which can be as large as a call. */
export type ApprovalSummary = Omit<Approval, 'arguments' | 'editedArguments'>;

const SUMMARY = columnsOf(
  Approval,
  ...(['id', 'runId', 'environment', 'call', 'uses', 'description', 'allowedDecisions', 'status'] as const),
  ...(['createdAt', 'expiresAt', 'decidedBy', 'decidedAt', 'comment'] as const),
);
const WHOLE = columnsOf(Approval);

/** A job marks the approvals of a cancelled run as withdrawn. Readers do not wait for it. */
const APPROVALS = `(
  select approval.id, run_id, approval.environment, call, uses, description, allowed_decisions, approval.created_at,
    expires_at, decided_by, decided_at, comment, arguments, edited_arguments, parent_id, approval.status as stored_status,
    case when approval.status = 'PENDING' and finished_at is not null then 'WITHDRAWN' else approval.status end as status
  from pawl.approvals as approval join pawl.agent_runs as run on run.id = run_id) as approvals`;

const pageOf = (columns: string): string =>
  `select ${columns} from ${APPROVALS}
   where environment = :environment and (:status::text is null or stored_status = :status and status = :status)
     and (:after::uuid is null or id < :after)
   order by id desc limit :limit`;

export const READ_PAGE = statement(pageOf(WHOLE), WHOLE);
export const READ_SUMMARY_PAGE = statement(pageOf(SUMMARY), SUMMARY);
export const READ_BY_ID = statement(`select ${WHOLE} from ${APPROVALS} where id = any(:ids)`, WHOLE);

export const READ_PENDING = statement(
  `select ${SUMMARY}, parent_id from ${APPROVALS}
   where run_id in (select id from pawl.agent_runs where id = any(:ids) or parent_id = any(:ids)) and status = 'PENDING'
   order by id`,
  SUMMARY,
  computed<Pick<RunRow, 'parentId'>>('parentId'),
);

export const REQUEST = statement(
  `insert into pawl.approvals (id, run_id, environment, call, uses, arguments, description, allowed_decisions, expires_at)
   values (:id, :run.id, :run.environment, :call, :uses, :arguments, :description, :allowedDecisions,
     now() + make_interval(secs => :timeoutSeconds))
   returning expires_at`,
  columnsOf(Approval, 'expiresAt'),
);

/** The run's row puts decisions in order: with each other, and with a cancel. */
export const LOCK_SUSPENDED_RUN = statement(
  `select id, attempt, status from pawl.agent_runs
   where id = (select run_id from pawl.approvals where id = :approvalId) and status = 'SUSPENDED' for no key update`,
  columnsOf(RunRow, 'id', 'attempt', 'status'),
);

export const SETTLE = statement(
  `update pawl.approvals
   set status = :status, decided_by = :decidedBy, edited_arguments = :editedArguments, comment = :comment, decided_at = now()
   where id = :approvalId and status = 'PENDING' and (:status = 'EXPIRED' or coalesce(expires_at > now(), true))
   returning *`,
  WHOLE,
);

export const WITHDRAW = statement(
  `update pawl.approvals set status = 'WITHDRAWN' where run_id = :runId and status = 'PENDING' returning environment`,
  columnsOf(Approval, 'environment'),
);
