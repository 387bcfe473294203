import { columnsOf, computed, statement } from '../../platform/database/index.js';
import { RUN_FILE, RunFileLink, StoredFile } from './file.entity.js';

const FILE = columnsOf(StoredFile);
const LINK = columnsOf(RunFileLink, 'runId', 'position', 'param');
const OF_RUN = 'pawl.run_files join pawl.files on id = file_id where run_id = :runId';

export const LIST_FILES = statement(
  `select ${FILE}, ${LINK} from ${OF_RUN} and position > :after order by position limit :limit`,
  FILE,
  LINK,
);

export const LIST_PARAM_FILES = statement(
  `select ${FILE}, ${LINK} from ${OF_RUN} and param is not null`,
  FILE,
  LINK,
);

export const FIND_FILE = statement(`select ${FILE} from ${OF_RUN} and id = :id limit 1`, FILE);

export const READ_TOTALS = statement(
  `select count(*)::int as files, coalesce(sum(bytes) filter (where param is null), 0) as attached_bytes from ${OF_RUN}`,
  computed<{ files: number; attachedBytes: number }>('files', 'attachedBytes'),
);

/** For the statement that creates a run, whose row is `created`. `:files` comes from `fileParamsOf`. */
export const LINK_PARAM_FILES = `insert into pawl.run_files (run_id, position, file_id, param)
  select created.id, row_number() over (), file.id, given.param
  from created, unnest((select :files.params::text[]), (select :files.ids::uuid[])) as given (param, id)
    join pawl.files as file using (id)
  where file.environment = created.environment`;

/** How long an upload waits for its run, and a blob for the row that will name it. */
const GRACE = `interval '1 day'`;

/** The files that no run has, other than those in `:named`. One that a run is just taking up is locked, and so passed over. */
export const DELETE_SPARE_FILES = statement(
  `delete from pawl.files where id in (
     select id from pawl.files as file
     where created_at < now() - ${GRACE} and not exists (select from pawl.run_files where file_id = file.id)
       and id <> all(:named::uuid[])
     for update skip locked)`,
);

/** Those of the blobs that are the content of no file, and are not about to be. */
export const READ_UNHELD_FILES = statement(
  `select digest from pawl.blobs as blob
   where digest = any(:digests) and not ('${RUN_FILE}' = any(kinds) and claimed_at > now() - ${GRACE})
     and not exists (select from pawl.files as file where file.digest = blob.digest)`,
  columnsOf(StoredFile, 'digest'),
);
