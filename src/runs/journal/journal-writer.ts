import type { Sql } from '../../platform/database/index.js';
import { hasCode } from '../../platform/index.js';
import { HandBack } from '../../platform/queue/index.js';
import type { Standing } from '../revocations/standing.store.js';
import { batchOf, isResult, type Batch, type Draft, type Fence } from './batch.js';
import type { Chain, Head } from './chain.js';
import type { Happening } from './entry.js';
import { appendOf, HOLD, LOOK_BACK, type Receipt } from './journal.store.js';

/** The run has gone on without this writer. */
export class OvertakenError extends Error {}

export interface Writing {
  usedMs(): number;
  /** May repeat the write, also when it cannot tell whether the last try went through. */
  persist<T>(write: () => Promise<T>): Promise<T>;
}

/** Where a writer's statements run. */
export interface Desk {
  sql: Sql;
  transaction<T>(work: (tx: Sql) => Promise<T>): Promise<T>;
}

/** Work in the database, which gives the entries that tell of it. After a lost connection it may be done again. */
export type Effect = (tx: Sql) => Promise<Draft[]>;

const IN_A_TRANSACTION: Writing = { usedMs: () => 0, persist: (write) => write() };
const UNIQUE_VIOLATION = '23505';
const MAX_BATCH = { entries: 100, bytes: 8 * 1024 * 1024 };

interface Waiting {
  content: Draft | Effect;
  resolve: (standing: Standing | null) => void;
  reject: (error: unknown) => void;
}

/** Appends in order. Entries that come while one commit is under way share the next. */
export class JournalWriter {
  private readonly waiting: Waiting[] = [];
  private writing = false;
  /** Once an entry has failed only results are taken, lest the journal hold what came after it. */
  private failure?: { error: unknown };

  constructor(
    private readonly desk: Desk,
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
    return this.enqueue({ happening, body });
  }

  /** The same for an effect and its entries: both commit, or neither does. The run's row is locked meanwhile. */
  commit(effect: Effect): Promise<Standing | null> {
    return this.enqueue(effect);
  }

  /** Whether the effect has not begun and nothing waits behind it, so that it can still take on more. */
  isLast(effect: Effect): boolean {
    return this.waiting.at(-1)?.content === effect;
  }

  private enqueue(content: Waiting['content']): Promise<Standing | null> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ content, resolve, reject });
      if (!this.writing) void this.writeAll();
    });
  }

  private async writeAll(): Promise<void> {
    this.writing = true;
    while (this.waiting.length > 0) await this.settle(this.takeNext());
    this.writing = false;
  }

  /** An effect goes alone. Two in one transaction could deadlock with another run's. */
  private takeNext(): Waiting[] {
    let [count, bytes] = [0, 0];
    for (const { content } of this.waiting) {
      if (isEffect(content) || count >= MAX_BATCH.entries || bytes > MAX_BATCH.bytes) break;
      [count, bytes] = [count + 1, bytes + content.body.length];
    }
    return this.waiting.splice(0, Math.max(1, count));
  }

  private async settle(group: Waiting[]): Promise<void> {
    const results = group.filter(({ content }) => !isEffect(content) && isResult(content));
    try {
      if (this.failure && results.length < group.length) throw this.failure.error;
      const contents = group.map(({ content }) => content);
      const effect = contents.find(isEffect);
      const standing = await (effect ? this.perform(effect) : this.write(contents as Draft[]));
      for (const { resolve } of group) resolve(standing);
    } catch (error) {
      this.failure ??= { error };
      // Results must not share the fate of the entries that came with them.
      const spared = results.length < group.length ? results : [];
      this.waiting.unshift(...spared);
      for (const each of group) if (!spared.includes(each)) each.reject(error);
    }
  }

  /** A position can be taken only once. So a repeat writes nothing, and then finds that the entries are its own. */
  private async write(drafts: Draft[]): Promise<Standing | null> {
    const { sql } = this.desk;
    const batch = this.batchOf(drafts);
    const receipt = await this.terms.persist(
      async () => (await insert(sql, batch)) ?? this.lookBack(sql, batch),
    );
    if (!receipt?.written) throw this.refusal(receipt?.held);
    return this.advance(batch, receipt);
  }

  /** The lock makes a repeat wait for the try before it, and then see whether that went through. */
  private async perform(effect: Effect): Promise<Standing | null> {
    let tried: Batch | undefined;
    const tryOnce = async (tx: Sql): Promise<[Batch, Receipt]> => {
      const isHeld = (await tx.execute(HOLD, this.fence)) > 0;
      const earlier = tried && (await this.lookBack(tx, tried));
      if (tried && earlier?.written) return [tried, earlier];
      if (!isHeld) throw this.refusal(false);
      tried = this.batchOf(await effect(tx));
      const receipt = await insert(tx, tried);
      if (!receipt) throw this.refusal(true);
      return [tried, receipt];
    };
    return this.advance(...(await this.terms.persist(() => this.desk.transaction(tryOnce))));
  }

  private batchOf(drafts: Draft[]): Batch {
    return batchOf(drafts, this.chain, this.fence, this.head, this.terms.usedMs());
  }

  private lookBack(sql: Sql, { end }: Batch): Promise<Receipt | null> {
    return sql.row(LOOK_BACK, { ...this.fence, end });
  }

  private advance({ end }: Batch, receipt: Receipt): Standing | null {
    this.head = end;
    return receipt.held ? receipt : null;
  }

  private refusal(isHeld = false): Error {
    return isHeld
      ? new HandBack('An earlier attempt has added to the journal since it was read.')
      : new OvertakenError(`Attempt ${this.fence.attempt} no longer holds run ${this.fence.id}.`);
  }
}

const isEffect = (content: Draft | Effect): content is Effect => typeof content === 'function';

function insert(sql: Sql, { count, values }: Batch): Promise<Receipt | null> {
  return sql.row(appendOf(count), values).catch((error: unknown) => {
    if (hasCode(error, UNIQUE_VIOLATION)) return null;
    throw error;
  });
}
