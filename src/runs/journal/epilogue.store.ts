import { columnsOf, prepared, statement } from '../../platform/database/index.js';
import { Epilogue } from './epilogue.entity.js';

const EPILOGUE = columnsOf(Epilogue, 'attempt', 'seen');

/** The run's ending follows at once, and flushes this too. */
export const STORE_EPILOGUE = prepared(
  `insert into pawl.epilogues as known (run_id, attempt, seen) values (:id, :attempt, :seen)
   on conflict (run_id) do update set attempt = excluded.attempt, seen = excluded.seen where known.attempt < excluded.attempt
   returning set_config('synchronous_commit', 'off', true)`,
);

export const READ_EPILOGUE = statement(
  `select ${EPILOGUE} from pawl.epilogues where run_id = :id and attempt = :attempt`,
  EPILOGUE,
);
