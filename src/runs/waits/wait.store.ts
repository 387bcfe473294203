import { columnsOf, computed, prepared, statement } from '../../platform/database/index.js';
import { RunRow } from '../run.entity.js';
import { Wait } from './wait.entity.js';

const BRIEF_KEYS = ['id', 'runId', 'kind', 'call', 'uses', 'subject', 'description', 'status'] as const;
const TIMES = ['createdAt', 'expiresAt'] as const;
const BRIEF = columnsOf(Wait, ...BRIEF_KEYS, ...TIMES);
const OUTCOME_KEYS = ['environment', 'arguments', 'decidedBy', 'comment', 'error', 'seal'] as const;
const OUTCOME = columnsOf(Wait, ...OUTCOME_KEYS);
const ANSWER = computed<{ answerJson: string | null }>('answerJson');
const WHOLE = `${BRIEF}, ${OUTCOME}, answer::text as answer_json`;

export type WaitBrief = Pick<Wait, (typeof BRIEF_KEYS)[number] | (typeof TIMES)[number]>;
export type SettledWait = WaitBrief &
  Pick<Wait, (typeof OUTCOME_KEYS)[number]> & { answerJson: string | null };

/** A replay opens its waits again. That changes nothing, unless the caller had given one up. */
export const OPEN = prepared(
  `insert into pawl.waits as wait
     (id, run_id, environment, kind, call, uses, subject, arguments, description, allowed_decisions, expires_at)
   values (:id, :run.id, :run.environment, :kind, :call, :uses, :subject, :arguments, :description, :allowedDecisions,
     coalesce(:until, now() + make_interval(secs => :timeoutSeconds)))
   on conflict (run_id, call) do update set status = 'PENDING' where wait.status = 'WITHDRAWN'
   returning id`,
  columnsOf(Wait, 'id'),
);

/** The time that is left is the database's to say, since a worker's clock may differ. */
export const READ_OPENED = prepared(
  `select status, extract(epoch from expires_at - clock_timestamp())::float8 * 1000 as due_in_ms
   from pawl.waits where run_id = :runId and call = :call`,
  columnsOf(Wait, 'status'),
  computed<{ dueInMs: number | null }>('dueInMs'),
);

/** What comes after its time counts for nothing, although no worker may have marked it as expired yet. */
const IN_TIME = 'coalesce(expires_at >= now(), true)';

export const SETTLE = prepared(
  `update pawl.waits
   set status = :status, decided_by = :decidedBy, comment = :comment, answer = :answerJson, error = :error,
     decided_at = case :status when 'EXPIRED' then expires_at else clock_timestamp() end
   where id = :id and status = 'PENDING' and (:status = 'EXPIRED' or ${IN_TIME})
   returning ${WHOLE}`,
  BRIEF,
  OUTCOME,
  ANSWER,
);

export const READ_SETTLED = statement(
  `select ${WHOLE} from pawl.waits where run_id = :runId and call = any(:calls) and status <> 'PENDING'
   order by decided_at, call`,
  BRIEF,
  OUTCOME,
  ANSWER,
);

export const READ_DUE = statement(
  `select id from pawl.waits where run_id = :runId and status = 'PENDING' and expires_at <= now() order by expires_at, call`,
  columnsOf(Wait, 'id'),
);

/** Oldest first. */
export const READ_WAITING_FOR = prepared(
  `select id, call from pawl.waits
   where run_id = :runId and kind = :kind and subject = :subject and status = 'PENDING' and ${IN_TIME} order by call`,
  columnsOf(Wait, 'id', 'call'),
);

export const READ_PROSPECTS = statement(
  `select count(*)::int as pending, min(expires_at) as due_at,
     exists (select from pawl.waits where run_id = :runId and call = any(:calls) and status <> 'PENDING') as has_news
   from pawl.waits where run_id = :runId and status = 'PENDING'`,
  computed<{ pending: number; dueAt: Date | null; hasNews: boolean }>('pending', 'dueAt', 'hasNews'),
);

/** All of a run's, if no call is named. */
export const WITHDRAW = statement(
  `update pawl.waits set status = 'WITHDRAWN'
   where run_id = :runId and status = 'PENDING' and (:call::int is null or call = :call) returning kind, environment`,
  columnsOf(Wait, 'kind', 'environment'),
);

export const READ_PENDING = statement(
  `select ${BRIEF} from pawl.waits where run_id = any(:ids) and status = 'PENDING' order by call`,
  BRIEF,
);

export const READ_CHILD = prepared(
  `select status, error, output::text as answer_json from pawl.agent_runs
   where id = :id and parent_id = :parentId and finished_at is not null`,
  columnsOf(RunRow, 'status', 'error'),
  ANSWER,
);
