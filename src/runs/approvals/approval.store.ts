import { columnsOf, computed, statement } from '../../platform/database/index.js';
import { RunRow } from '../run.entity.js';
import { FOR_PEOPLE, Wait } from '../waits/wait.entity.js';
import { SUMMARY_KEYS, type Approval } from './approval.js';

const SUMMARY = columnsOf(Wait, ...SUMMARY_KEYS);
const WHOLE = computed<Approval>(...SUMMARY_KEYS, 'arguments', 'editedArguments', 'answer');

export const APPROVALS = `(
  select ${SUMMARY}, arguments, case kind when 'APPROVAL' then answer end as edited_arguments,
    case kind when 'QUESTION' then answer end as answer
  from pawl.waits where ${FOR_PEOPLE}) as approvals`;

const pageOf = (columns: string): string =>
  `select ${columns} from ${APPROVALS}
   where environment = :environment and (:status::text is null or status = :status) and (:after::uuid is null or id < :after)
   order by id desc limit :limit`;

export const READ_PAGE = statement(pageOf(WHOLE), WHOLE);
export const READ_SUMMARY_PAGE = statement(pageOf(SUMMARY), SUMMARY);
export const READ_BY_ID = statement(`select ${WHOLE} from ${APPROVALS} where id = any(:ids)`, WHOLE);

/** Of these runs and of all that descend from them. */
export const READ_PENDING = statement(
  `with recursive family as (
     select id as member_id, lineage from pawl.agent_runs where id = any(:ids) and finished_at is null
     union select id, child.lineage from family join pawl.agent_runs child on parent_id = member_id and finished_at is null)
   select ${SUMMARY}, lineage from family join ${APPROVALS} on run_id = member_id where status = 'PENDING' order by id`,
  SUMMARY,
  columnsOf(RunRow, 'lineage'),
);
