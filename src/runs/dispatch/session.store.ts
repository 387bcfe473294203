import { columnsOf, computed, prepared } from '../../platform/database/index.js';
import { RunRow } from '../run.entity.js';
import { RUN } from '../run.store.js';

const OF_SESSION = 'agent_id = :agentId and session = :session and not local';
const IN_LINE = `pawl.agent_runs where ${OF_SESSION} and finished_at is null`;

/** Whoever joins a session's line, or moves it on, holds this. */
export const LOCK_SESSION = prepared(
  `select pg_advisory_xact_lock(hashtextextended(:agentId || ' ' || :session, 0))`,
);

export const COUNT_LINE = prepared(
  `select count(*)::int as runs from ${IN_LINE}`,
  computed<{ runs: number }>('runs'),
);

export const FIND_UNDER_WAY = prepared(
  `select id from ${IN_LINE} and not waits_for_session limit 1`,
  columnsOf(RunRow, 'id'),
);

/** The run, if it is at rest, or has yet to get its turn from one that is suspended. */
export const FIND_HELD_UP = prepared(
  `select ${RUN} from pawl.agent_runs run where id = :id and (status not in ('QUEUED', 'RUNNING')
     or run.waits_for_session and exists (select from ${IN_LINE} and not waits_for_session and status = 'SUSPENDED'))`,
  RUN,
);

/** The first in line, unless one of the session's runs is under way. */
export const ADMIT_NEXT = prepared(
  `update pawl.agent_runs set waits_for_session = false
   where id = (select id from ${IN_LINE} order by created_at, id limit 1) and finished_at is null
     and not exists (select from ${IN_LINE} and not waits_for_session)
   returning id, environment, agent_id, version_id`,
  columnsOf(RunRow, 'id', 'environment', 'agentId', 'versionId'),
);

/**
 * The side that a session has taken in the agent's canary: the candidate's id, or null for the active version. There is
 * no row if it has taken none. A run that named its version takes no side.
 */
export const READ_SIDE = prepared(
  `select case when run.canary then candidate.id end as candidate_id
   from pawl.agents agent join pawl.agent_versions candidate on candidate.id = agent.canary_version_id, lateral (
     select own.canary from pawl.agent_runs own
     where ${OF_SESSION} and (own.canary or created_at >= (candidate.canary ->> 'startedAt')::timestamptz)
       and version_id = case when own.canary then candidate.id else agent.active_version_id end
     order by own.canary desc limit 1) as run
   where agent.id = :agentId`,
  computed<{ candidateId: string | null }>('candidateId'),
);
