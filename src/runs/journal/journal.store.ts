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
const ENTRY_TYPES = {
  position: 'int',
  type: 'text',
  detail: 'json',
  body: 'bytea',
  abridgement: 'json',
  mac: 'text',
};
const STORED = columnsOf(JournalRow, 'position', 'body', 'abridgement');

/** Each entry has parameters of its own, `:entry0.body` say, since in an array a body would travel as hexadecimal text. */
function appendText(count: number): string {
  const rows = Array.from({ length: count }, (_, row) =>
    Object.entries(ENTRY_TYPES)
      .map(([column, type]) => `:entry${row}.${column}::${type}`)
      .join(),
  );
  const insert = `, appended as (
    insert into pawl.run_journal (run_id, attempt, created_at, ${Object.keys(ENTRY_TYPES).join()})
    select run.id, :attempt, :createdAt, entry.* from run, (values (${rows.join('), (')})) as entry)`;
  return `with run as (
     update pawl.agent_runs set journal_seal = :seal, cost_usd = cost_usd + :costUsd, used_ms = greatest(used_ms, :usedMs)
     where id = :id and (${HELD} or journal_seal = :sealIfLate) and (:sealIfUnflushed::text is null or journal_seal = :sealIfUnflushed)
     returning id, ${HELD} as held, environment, lineage, created_at, cancel_requested)
   ${count > 0 ? insert : ''}
   select true as written, held, ${STANDING_COLUMNS},
     case when :isUnflushed then set_config('synchronous_commit', 'off', true) end as unflushed
   from run`;
}
/** A flush alone, one entry, or a result with the next call. */
const USUAL_APPENDS = [0, 1, 2].map((count) => prepared(appendText(count), RECEIPT, STANDING));

export const appendOf = (count: number): Statement<Receipt> =>
  USUAL_APPENDS[count] ?? statement(appendText(count), RECEIPT, STANDING);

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

export const READ_PREVIEWS = statement(
  `select ${ENTRY}, abridgement, length(body) as body_bytes, substring(body for ${BODY_PREVIEW_BYTES}) as body
   from pawl.run_journal where run_id = :runId and position > :after order by position limit :limit`,
  ENTRY,
  columnsOf(JournalRow, 'abridgement'),
  computed<{ body: Buffer; bodyBytes: number }>('body', 'bodyBytes'),
);
