import { columnsOf, computed, prepared, statement, type Statement } from '../../platform/database/index.js';
import { STANDING, STANDING_COLUMNS, type Standing } from '../revocations/standing.store.js';
import type { ChainedEntry, Entry } from './entry.js';
import { JournalRow } from './journal.entity.js';

export const BODY_PREVIEW_BYTES = 64 * 1024;
const SMALL_BODY_BYTES = 8192;

export type Receipt = Standing & { written: boolean; held: boolean };

const ENTRY = computed<Entry>('runId', 'position', 'attempt', 'type', 'detail', 'createdAt');
const RECEIPT = computed<Pick<Receipt, 'written' | 'held'>>('written', 'held');
const SEAL = computed<{ seal: string | null }>('seal');
const HELD = 'attempt = :attempt and status = :status';
const BATCH_IS_HELD = 'run.attempt = batch.attempt and run.status = batch.status';
const STORED = columnsOf(JournalRow, 'position', 'body', 'abridgement');

const IDS = 'array(select unnest(:ids::uuid[]))';

/**
 * Appends batches to those of their runs that `runs` selects, and gives a receipt for each that was taken. The bodies
 * come as one value, since in JSON or an array they would travel as text.
 */
const appendTo = (runs: string): Statement<Receipt & { place: number }> =>
  prepared(
    `with run as (
       update pawl.agent_runs as run
       set journal_seal = seal, cost_usd = run.cost_usd + batch.cost, used_ms = greatest(run.used_ms, batch.ms)
       from json_to_recordset(:batches) as batch (place int, id uuid, attempt int, status text, at timestamptz,
         seal text, "sealIfLate" text, "sealIfUnflushed" text, cost float, ms bigint)
       where run.id = any(${runs}) and run.id = batch.id and (${BATCH_IS_HELD} or journal_seal = "sealIfLate")
         and ("sealIfUnflushed" is null or journal_seal = "sealIfUnflushed")
       returning place, run.id, batch.attempt, at, ${BATCH_IS_HELD} as held, environment, lineage, created_at, cancel_requested
     ), appended as (
       insert into pawl.run_journal (run_id, attempt, created_at, position, type, detail, body, abridgement, mac)
       select id, attempt, at, position, type, detail::json, substring(:bodies::bytea from start + 1 for bytes), abridgement::json, mac
       from run join json_to_recordset(:entries) as entry (place int, position int, type text, detail text,
         start int, bytes int, abridgement text, mac text) using (place))
     select place, true as written, held, ${STANDING_COLUMNS},
       case when :isUnflushed then set_config('synchronous_commit', 'off', true) end as unflushed
     from run`,
    RECEIPT,
    STANDING,
    computed<{ place: number }>('place'),
  );

export const APPEND = appendTo(IDS);
/** It waits for no lock, so it cannot deadlock, and no run holds up the others. */
export const APPEND_TO_UNLOCKED = appendTo(
  `array(select id from pawl.agent_runs where id = any(${IDS}) for no key update skip locked)`,
);

export const HOLD = prepared(`select from pawl.agent_runs where id = :id and ${HELD} for no key update`);

export const LOOK_BACK = statement(
  `select exists (select from pawl.run_journal where run_id = :id and position = :end.position and mac = :end.mac) as written,
     ${HELD} as held, ${STANDING_COLUMNS}
   from pawl.agent_runs as run where id = :id`,
  RECEIPT,
  STANDING,
);

/** One statement, so that the seal and the entries are of the same moment. An empty journal gives one row of nulls. */
export const READ_SEALED = statement(
  `select journal_seal as seal, snapshot_digest is not null as pinned, entry.*
   from pawl.agent_runs left join lateral (
     select ${ENTRY}, mac, abridgement, length(body) as body_bytes, encode(sha256(body), 'hex') as body_digest,
       case when length(body) <= ${SMALL_BODY_BYTES} and type <> 'CALL' then body end as body
     from pawl.run_journal where run_id = :runId) as entry on true
   where id = :runId order by position`,
  ENTRY,
  SEAL,
  computed<Omit<ChainedEntry, keyof Entry> & { pinned: boolean }>(
    'mac',
    'abridgement',
    'bodyBytes',
    'bodyDigest',
    'body',
    'pinned',
  ),
);

/** A replay asks for one of these at each large answer. */
export const READ_BODY = prepared(
  `select ${STORED} from pawl.run_journal where run_id = :runId and position = :position`,
  STORED,
);

/** Those entries, the ones that they were abridged against, and so on. */
export const READ_LINEAGES = statement(
  `with recursive needed (at) as (
     select unnest(:positions::int[])
     union select (select (abridgement ->> 'base')::int from pawl.run_journal where run_id = :runId and position = at)
     from needed where at is not null)
   select ${STORED} from pawl.run_journal where run_id = :runId and position = any(array(select at from needed))`,
  STORED,
);

export const READ_HEAD = statement(
  `select position, mac, journal_seal as seal from pawl.run_journal join pawl.agent_runs on id = run_id
   where run_id = :id order by position desc limit 1`,
  columnsOf(JournalRow, 'position', 'mac'),
  SEAL,
);

/**
 * Each entry is found from the one before. With a `limit`, a planner that expects a short journal sorts all the rest of a
 * long one for each page, and a range would end at a gap that tampering has left.
 */
export const READ_PREVIEWS = statement(
  `with recursive page (at, count) as (
     select :after::int, 0
     union all select (select position from pawl.run_journal where run_id = :runId and position > at order by position limit 1), count + 1
     from page where at is not null and count < :limit)
   select ${ENTRY}, abridgement, length(body) as body_bytes, substring(body for ${BODY_PREVIEW_BYTES}) as body
   from pawl.run_journal where run_id = :runId and position = any(array(select at from page where count > 0)) order by position`,
  ENTRY,
  columnsOf(JournalRow, 'abridgement'),
  computed<{ body: Buffer; bodyBytes: number }>('body', 'bodyBytes'),
);
