import { columnsOf, computed, prepared, statement } from '../platform/database/index.js';
import type { Json } from '../platform/index.js';
import { RunRow, SUMMARY_KEYS } from './run.entity.js';

export const SUMMARY = columnsOf(RunRow, ...SUMMARY_KEYS);
export const RUN = columnsOf(RunRow, ...SUMMARY_KEYS, 'params', 'output');

/** A condition for the runs that descend from the row of this name. Their lineages all begin with its own. */
export const isBelow = (run: string): string =>
  `parent_id is not null and lineage between ${run}.lineage || ${run}.id
     and ${run}.lineage || ${run}.id || 'ffffffff-ffff-ffff-ffff-ffffffffffff'::uuid`;

export const READ_RUNS = statement(`select ${RUN} from pawl.agent_runs where id = any(:ids)`, RUN);

export const READ_SUMMARIES = statement(
  `select ${SUMMARY} from pawl.agent_runs where id = any(:ids)`,
  SUMMARY,
);

export const FIND_BY_KEY = statement(
  `select ${RUN}, request_digest from pawl.agent_runs where environment = :environment and idempotency_key = :idempotencyKey`,
  RUN,
  columnsOf(RunRow, 'requestDigest'),
);

export const READ_STEP_OUTPUTS = statement(
  'select step, output from pawl.agent_runs where parent_id = :parentId and step = any(:steps)',
  computed<{ step: string; output: Json }>('step', 'output'),
);

export const FIND_AT_REST = prepared(
  `select ${RUN} from pawl.agent_runs where id = :id and status not in ('QUEUED', 'RUNNING')`,
  RUN,
);

/** The id of an agent, or of one of its versions. */
export const FIND_OWNER = prepared(
  `select case when :versionNumber::int is null then a.id else v.id end as id
   from pawl.agents a left join pawl.agent_versions v on v.agent_id = a.id and v.version_no = :versionNumber
   where a.environment = :environment and a.name = :agent`,
  computed<{ id: string | null }>('id'),
);

/** With that of the runs below them. */
export const READ_COSTS = statement(
  `select id, cost_usd + (select coalesce(sum(cost_usd), 0) from pawl.agent_runs where ${isBelow('run')}) as cost_usd
   from pawl.agent_runs as run where id = any(:ids)`,
  columnsOf(RunRow, 'id', 'costUsd'),
);
