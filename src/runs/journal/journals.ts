import { Injectable } from '@nestjs/common';
import { Repository } from 'typeorm';
import { Database, InjectRepository, type Sql } from '../../platform/database/index.js';
import { sha256 } from '../../platform/index.js';
import type { Fence } from './batch.js';
import { broken, Chain, EMPTY } from './chain.js';
import type { ChainedEntry } from './entry.js';
import { READ_EPILOGUE, STORE_EPILOGUE } from './epilogue.store.js';
import { JournalWriter, type Desk, type Writing } from './journal-writer.js';
import { JournalRow } from './journal.entity.js';
import { READ_BODY, READ_HEAD, READ_LINEAGES, READ_SEALED } from './journal.store.js';
import { Prompts, wholeBody } from './prompts.js';
import type { Seen } from './seen.js';
import { SharedAppends } from './shared-appends.js';

/** Reads and extends journals for Pawl itself. What fails its check is never handed out or built upon. */
@Injectable()
export class Journals {
  private readonly desk: Desk;

  constructor(
    @InjectRepository(JournalRow) private readonly entries: Repository<JournalRow>,
    private readonly database: Database,
    private readonly chain: Chain,
  ) {
    const transaction: Desk['transaction'] = (work) => database.transaction(work);
    this.desk = { sql: database, transaction, reads: new SharedAppends(database) };
  }

  /** The whole journal. Throws JOURNAL_BROKEN, or KEY_UNAVAILABLE when it cannot be checked. */
  async read(runId: string): Promise<ChainedEntry[]> {
    const rows = await this.database.rows(READ_SEALED, { runId });
    const entries = rows.filter(({ mac }) => mac !== null);
    const { seal = null, pinned = false } = rows[0] ?? {};
    const fault = (pinned || seal || entries.length > 0) && this.chain.findFault(runId, entries, seal);
    if (fault) throw broken(fault);
    return entries;
  }

  async bodyOf({ runId, position, body, bodyDigest, abridgement }: ChainedEntry): Promise<Buffer> {
    const found = body ?? (await this.findBody(runId, position));
    if (found && sha256(found) === (abridgement?.digest ?? bodyDigest)) return found;
    throw broken(`Entry ${position} was changed after it was written.`);
  }

  async findBody(runId: string, position: number): Promise<Buffer | null> {
    const row = await this.database.row(READ_BODY, { runId, position });
    if (!row?.abridgement) return row?.body ?? null;
    return (await this.wholeBodies(runId, [position])).get(position) ?? null;
  }

  /** Puts abridged bodies together again, or only their first bytes. */
  async wholeBodies(runId: string, positions: number[], maxBytes = Infinity): Promise<Map<number, Buffer>> {
    const rows = positions.length > 0 ? await this.database.rows(READ_LINEAGES, { runId, positions }) : [];
    const stored = new Map(rows.map((row) => [row.position, row]));
    const bodies = new Map<number, Buffer>();
    for (const position of positions.toSorted((a, b) => a - b)) {
      const body = wholeBody(stored, position, maxBytes);
      bodies.set(position, body);
      // The next turn then stops here, and does not go through the whole conversation again.
      if (body.length < maxBytes) stored.set(position, { position, body, abridgement: null });
    }
    return bodies;
  }

  async storeEpilogue({ id, attempt }: Omit<Fence, 'status'>, seen: Seen): Promise<void> {
    await this.database.execute(STORE_EPILOGUE, { id, attempt, seen: JSON.stringify(seen) });
  }

  findEpilogue({ id, attempt }: Omit<Fence, 'status'>): Promise<{ attempt: number; seen: Seen } | null> {
    return this.database.row(READ_EPILOGUE, { id, attempt });
  }

  async lengthOf(runId: string): Promise<number> {
    return (await this.entries.maximum('position', { runId })) ?? 0;
  }

  /** Goes on from the entries that `read` gave. */
  writerAfter(entries: readonly ChainedEntry[], fence: Fence, writing: Writing): JournalWriter {
    const prompts = new Prompts(entries, (entry) => this.bodyOf(entry));
    return new JournalWriter(this.desk, this.chain, fence, entries.at(-1) ?? EMPTY, writing, prompts);
  }

  /** For a transaction that has locked the run's row. A new seal must not hide that the old one was broken. */
  async writerIn(tx: Sql, fence: Fence): Promise<JournalWriter> {
    const head = await tx.row(READ_HEAD, fence);
    if (!head || head.seal !== this.chain.seal(fence.id, head))
      throw broken('Its end was changed or removed.');
    return new JournalWriter({ sql: tx, transaction: (work) => work(tx) }, this.chain, fence, head);
  }
}
