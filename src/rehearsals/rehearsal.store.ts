import { columnsOf, computed, notify, statement } from '../platform/database/index.js';
import { RunRow, SUMMARY_KEYS, type Run } from '../runs/index.js';
import { Rehearsal, type CaseSummary } from './rehearsal.entity.js';

export type RecordedRun = Run & Pick<RunRow, 'pinned' | 'costUsd' | 'usedMs'>;

const RECORDED = columnsOf(RunRow, ...SUMMARY_KEYS, 'params', 'output', 'pinned', 'costUsd', 'usedMs');

export const FIND_RECORDED_RUN = statement(
  `select ${RECORDED} from pawl.agent_runs where id = :id`,
  RECORDED,
);

/** Writes nothing for a run that retention has removed meanwhile, or that an earlier try of the job has played. */
export const ADD_CASE = statement(
  `insert into pawl.rehearsal_cases (rehearsal_id, run_id, verdict, pinned, mended, details)
   select :rehearsalId, id, :verdict, :pinned, :mended, :details from pawl.agent_runs where id = :runId for key share
   on conflict do nothing`,
);

export const RESERVE = statement(
  `update pawl.rehearsals set spent_usd = spent_usd + :usd
   where id = :id and spent_usd < max_cost_usd and spent_usd + :usd <= max_cost_usd`,
);

export const SETTLE = statement(
  'update pawl.rehearsals set spent_usd = greatest(0, spent_usd + :usd) where id = :id',
);

export const FINISH = statement(
  `update pawl.rehearsals set finished_at = now() where id = :id and finished_at is null returning ${notify(':signal')}`,
);

const REHEARSAL = columnsOf(Rehearsal);

export const READ_LATEST = statement(
  `select distinct on (version_id) ${REHEARSAL} from pawl.rehearsals where version_id = any(:ids) order by version_id, id desc`,
  REHEARSAL,
);

export const READ_CASES = statement(
  `select rehearsal_id as id, json_agg(json_build_object('rehearsalId', rehearsal_id, 'runId', run_id,
     'verdict', verdict, 'pinned', pinned, 'mended', mended) order by run_id desc) as cases
   from pawl.rehearsal_cases where rehearsal_id = any(:ids) group by 1`,
  computed<{ id: string; cases: CaseSummary[] }>('id', 'cases'),
);

export const READ_PINS = statement(
  `select agent_id as id, array_agg(id order by id desc) as run_ids from pawl.agent_runs
   where agent_id = any(:ids) and pinned group by 1`,
  computed<{ id: string; runIds: string[] }>('id', 'runIds'),
);
