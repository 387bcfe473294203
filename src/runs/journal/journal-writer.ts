import type { Sql } from '../../platform/database/index.js';
import { hasCode, sha256 } from '../../platform/index.js';
import { HandBack } from '../../platform/queue/index.js';
import type { Standing } from '../revocations/standing.js';
import type { RunRow } from '../run.entity.js';
import type { Chain, Head } from './chain.js';
import { EntryType, type Happening } from './entry.js';
import { appendOf, LOOK_BACK, type Receipt } from './journal.store.js';

/**
 * A journal takes entries only while its run is still at this attempt, with this status. The exception is a call's
 * result, which nobody else can know: it is taken for as long as nobody else has written.
 */
export type Fence = Pick<RunRow, 'id' | 'attempt' | 'status'>;

/** The run has gone on without this writer. */
export class OvertakenError extends Error {}

export interface Writing {
  usedMs(): number;
  /** May repeat the write, also when it cannot tell whether the last try went through. */
  persist<T>(write: () => Promise<T>): Promise<T>;
}

const IN_A_TRANSACTION: Writing = { usedMs: () => 0, persist: (write) => write() };
const UNIQUE_VIOLATION = '23505';
const MAX_BATCH = { entries: 100, bytes: 8 * 1024 * 1024 };

interface Waiting {
  happening: Happening;
  body: Buffer;
  resolve: (standing: Standing | null) => void;
  reject: (error: unknown) => void;
}

/** Appends in order. Entries that come while one commit is under way share the next. */
export class JournalWriter {
  private readonly waiting: Waiting[] = [];
  private writing = false;

  constructor(
    private readonly sql: Sql,
    private readonly chain: Chain,
    private readonly fence: Fence,
    private head: Head,
    private readonly terms: Writing = IN_A_TRANSACTION,
  ) {}

  /**
   * Resolves once the entry is committed, with the run's standing as of then, which saves a call a query.
   * That is null if the run has gone on without this writer.
   */
  append(happening: Happening, body: Buffer): Promise<Standing | null> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ happening, body, resolve, reject });
      if (!this.writing) void this.writeAll();
    });
  }

  private async writeAll(): Promise<void> {
    this.writing = true;
    while (this.waiting.length > 0) await this.settle(this.nextBatch());
    this.writing = false;
  }

  private nextBatch(): Waiting[] {
    let bytes = 0;
    const last = this.waiting.findIndex(({ body }) => (bytes += body.length) > MAX_BATCH.bytes);
    return this.waiting.splice(0, Math.min(last === -1 ? Infinity : last + 1, MAX_BATCH.entries));
  }

  private async settle(batch: Waiting[]): Promise<void> {
    try {
      const standing = await this.write(batch);
      for (const { resolve } of batch) resolve(standing);
    } catch (error) {
      // Results must not share the fate of the entries that came with them.
      const spared = batch.every(isResult) ? [] : batch.filter(isResult);
      this.waiting.unshift(...spared);
      for (const each of batch) if (!spared.includes(each)) each.reject(error);
    }
  }

  private async write(batch: Waiting[]): Promise<Standing | null> {
    const { id: runId, attempt } = this.fence;
    const createdAt = new Date();
    let { head } = this;
    const entries = batch.map(({ happening, body }) => {
      const position = head.position + 1;
      const entry = { ...happening, runId, position, attempt, createdAt, bodyDigest: sha256(body) };
      head = { position, mac: this.chain.link(head, entry) };
      return { ...entry, body, mac: head.mac };
    });
    const values = {
      ...this.fence,
      createdAt,
      seal: this.chain.seal(runId, head),
      sealIfLate: this.head.position > 0 && batch.every(isResult) ? this.chain.seal(runId, this.head) : null,
      costUsd: entries.reduce(
        (sum, each) => sum + (each.type === EntryType.RESULT ? (each.detail.costUsd ?? 0) : 0),
        0,
      ),
      usedMs: Math.round(this.terms.usedMs()),
      ...Object.fromEntries(
        entries.map((entry, row) => [`entry${row}`, { ...entry, detail: JSON.stringify(entry.detail) }]),
      ),
    };
    const receipt = await this.terms.persist(() => this.commit(entries.length, values, head));
    if (receipt?.written) {
      this.head = head;
      return receipt.held ? receipt : null;
    }
    if (receipt?.held) throw new HandBack('An earlier attempt has added to the journal since it was read.');
    throw new OvertakenError(`Attempt ${attempt} no longer holds run ${runId}.`);
  }

  /** A position can be taken only once. So a repeat writes nothing, and then finds that the entries are its own. */
  private async commit(count: number, values: object, end: Head): Promise<Receipt | null> {
    const receipt = await this.sql.row(appendOf(count), values).catch((error: unknown) => {
      if (!hasCode(error, UNIQUE_VIOLATION)) throw error;
    });
    return receipt ?? this.sql.row(LOOK_BACK, { ...this.fence, end });
  }
}

const isResult = ({ happening }: Waiting): boolean => happening.type === EntryType.RESULT;
