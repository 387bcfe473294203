import { Injectable } from '@nestjs/common';
import { Database, DomainError, sha256, type Sql } from '../../platform/index.js';
import { Chain, EMPTY, type Head } from './chain.js';
import type { ChainedEntry } from './entry.js';
import { JournalWriter, type Fence, type Writing } from './journal-writer.js';

const SMALL_BODY_BYTES = 8192;

const broken = (fault: string): DomainError =>
  new DomainError('JOURNAL_BROKEN', `The run's journal cannot be trusted. ${fault}`);

/** Reads and extends journals for Pawl itself. What fails its check is never handed out or built upon. */
@Injectable()
export class Journals {
  constructor(
    private readonly database: Database,
    private readonly chain: Chain,
  ) {}

  /** The whole journal. Throws JOURNAL_BROKEN, or KEY_UNAVAILABLE when it cannot be checked. */
  async read(runId: string): Promise<ChainedEntry[]> {
    // One statement, so that the seal and the entries are of the same moment.
    const rows = await this.database.rows<ChainedEntry & { seal: string | null; pinned: boolean }>(
      `select journal_seal as seal, snapshot_digest is not null as pinned, entry.*
       from pawl.agent_runs left join lateral (
         select run_id, position, attempt, type, detail, created_at, mac, length(body) as body_bytes,
           encode(sha256(body), 'hex') as body_digest,
           case when length(body) <= ${SMALL_BODY_BYTES} and type <> 'CALL' then body end as body
         from pawl.run_journal where run_id = $1) as entry on true
       where id = $1 order by position`,
      [runId],
    );
    const entries = rows.filter(({ mac }) => mac !== null);
    const { seal = null, pinned = false } = rows[0] ?? {};
    const fault = (pinned || seal || entries.length > 0) && this.chain.findFault(runId, entries, seal);
    if (fault) throw broken(fault);
    return entries;
  }

  async bodyOf({ runId, position, body, bodyDigest }: ChainedEntry): Promise<Buffer> {
    const found = body ?? (await this.findBody(runId, position));
    if (found && sha256(found) === bodyDigest) return found;
    throw broken(`Entry ${position} was changed after it was written.`);
  }

  async findBody(runId: string, position: number): Promise<Buffer | null> {
    const row = await this.database.row<{ body: Buffer }>(
      'select body from pawl.run_journal where run_id = $1 and position = $2',
      [runId, position],
    );
    return row?.body ?? null;
  }

  /** Goes on from the entries that `read` gave. */
  writerAfter(entries: readonly Head[], fence: Fence, writing: Writing): JournalWriter {
    return new JournalWriter(this.database, this.chain, fence, entries.at(-1) ?? EMPTY, writing);
  }

  /** For a transaction that has locked the run's row. A new seal must not hide that the old one was broken. */
  async writerIn(tx: Sql, fence: Fence): Promise<JournalWriter> {
    const head = await tx.row<Head & { seal: string | null }>(
      `select position, mac, journal_seal as seal from pawl.run_journal join pawl.agent_runs on id = run_id
       where run_id = $1 order by position desc limit 1`,
      [fence.id],
    );
    if (!head || head.seal !== this.chain.seal(fence.id, head))
      throw broken('Its end was changed or removed.');
    return new JournalWriter(tx, this.chain, fence, head);
  }
}
