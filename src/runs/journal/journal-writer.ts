import { prepared, sha256, type Sql } from '../../platform/index.js';
import type { RunRow } from '../run.entity.js';
import { STANDING_COLUMNS, type Standing } from '../standing/standing.js';
import type { Chain, Head } from './chain.js';
import { EntryType, type Happening } from './entry.js';

/** A journal takes entries only while its run is still at this attempt, with this status. */
export type Fence = Pick<RunRow, 'id' | 'attempt' | 'status'>;

/** The run has gone on without this writer. */
export class OvertakenError extends Error {}

const ENTRY_TYPES = ['int', 'text', 'json', 'bytea', 'text'];
const MAX_BATCH = { entries: 100, bytes: 8 * 1024 * 1024 };

/** Each entry has parameters of its own, since in an array a body would travel as hexadecimal text. */
function appendOf(count: number): string {
  const rows = Array.from({ length: count }, (_, row) =>
    ENTRY_TYPES.map((type, column) => `$${8 + row * ENTRY_TYPES.length + column}::${type}`).join(),
  );
  return `with run as (
     update pawl.agent_runs set journal_seal = $4, cost_usd = cost_usd + $5, used_ms = greatest(used_ms, $6)
     where id = $1 and attempt = $2 and status = $3
     returning id, attempt, environment, parent_id, created_at, cancel_requested
   ), appended as (
     insert into pawl.run_journal (run_id, attempt, created_at, position, type, detail, body, mac)
     select run.id, run.attempt, $7, entry.* from run, (values (${rows.join('), (')})) as entry)
   select ${STANDING_COLUMNS} from run`;
}
const APPEND_ONE = prepared(appendOf(1));

interface Waiting {
  happening: Happening;
  body: Buffer;
  resolve: (standing: Standing) => void;
  reject: (error: unknown) => void;
}

/** Appends in order. Entries that come while one commit is under way share the next. */
export class JournalWriter {
  private readonly waiting: Waiting[] = [];
  private writing = false;
  private latest: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly sql: Sql,
    private readonly chain: Chain,
    private readonly fence: Fence,
    private head: Head,
    private readonly usedMs: () => number = () => 0,
  ) {}

  /** Resolves once the entry is committed, with the run's standing as of then, which saves a call a query. */
  append(happening: Happening, body: Buffer): Promise<Standing> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ happening, body, resolve, reject });
      if (!this.writing) void this.writeAll();
    });
  }

  private async writeAll(): Promise<void> {
    this.writing = true;
    while (this.waiting.length > 0) {
      const batch = this.nextBatch();
      // After a failed commit nobody knows where the chain ends, so nothing more is written.
      const written = this.latest.then(() => this.write(batch));
      this.latest = written;
      await Promise.all(batch.map(({ resolve, reject }) => written.then(resolve, reject)));
    }
    this.writing = false;
  }

  private nextBatch(): Waiting[] {
    let bytes = 0;
    const last = this.waiting.findIndex(({ body }) => (bytes += body.length) > MAX_BATCH.bytes);
    return this.waiting.splice(0, Math.min(last === -1 ? Infinity : last + 1, MAX_BATCH.entries));
  }

  private async write(batch: Waiting[]): Promise<Standing> {
    const { id: runId, attempt, status } = this.fence;
    const createdAt = new Date();
    const entries = batch.map(({ happening, body }) => {
      const position = this.head.position + 1;
      const entry = { ...happening, runId, position, attempt, createdAt, bodyDigest: sha256(body) };
      this.head = { position, mac: this.chain.link(this.head, entry) };
      return { ...entry, body, mac: this.head.mac };
    });
    const statement = entries.length === 1 ? APPEND_ONE : appendOf(entries.length);
    const standing = await this.sql.row<Standing>(statement, [
      runId,
      attempt,
      status,
      this.chain.seal(runId, this.head),
      entries.reduce(
        (sum, each) => sum + (each.type === EntryType.RESULT ? (each.detail.costUsd ?? 0) : 0),
        0,
      ),
      Math.round(this.usedMs()),
      createdAt,
      ...entries.flatMap(({ position, type, detail, body, mac }) => [
        position,
        type,
        JSON.stringify(detail),
        body,
        mac,
      ]),
    ]);
    if (!standing) throw new OvertakenError(`Attempt ${attempt} no longer holds run ${runId}.`);
    return standing;
  }
}
