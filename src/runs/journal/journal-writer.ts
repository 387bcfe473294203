import type { Sql } from '../../platform/database/index.js';
import { hasCode, MIB } from '../../platform/index.js';
import { HandBack } from '../../platform/queue/index.js';
import type { Standing } from '../revocations/standing.store.js';
import { batchOf, isResult, valuesOf, type Batch, type Draft, type Fence, type Setting } from './batch.js';
import type { Chain, Head } from './chain.js';
import { APPEND, HOLD, LOOK_BACK, type Receipt } from './journal.store.js';
import { isPrompt, type Prompts } from './prompts.js';
import type { SharedAppends } from './shared-appends.js';

/** The run has gone on without this writer. */
export class OvertakenError extends Error {}

export interface Writing {
  usedMs(): number;
  /** Hears how many bytes were saved by storing prompts as differences. */
  onAbridged?(bytes: number): void;
  /** May repeat the write, also when it cannot tell whether the last try went through. */
  persist<T>(write: () => Promise<T>): Promise<T>;
}

/** Where a writer's statements run. */
export interface Desk {
  sql: Sql;
  transaction<T>(work: (tx: Sql) => Promise<T>): Promise<T>;
  reads?: SharedAppends;
}

/** Work in the database, which gives the entries that tell of it. After a lost connection it may be done again. */
export type Effect = (tx: Sql) => Promise<Draft[]>;

const IN_A_TRANSACTION: Writing = { usedMs: () => 0, persist: (write) => write() };
const UNIQUE_VIOLATION = '23505';
const MAX_BATCH = { entries: 100, bytes: 8 * MIB };
const MAX_UNFLUSHED = { batches: 100, bytes: MIB };
/** How long a read's result waits for the next entry, to share its statement. */
const RESULT_LINGER_MS = 50;

interface Waiting {
  /** Null asks only for a flush. */
  content: Draft | Effect | null;
  resolve: (standing: Standing | null) => void;
  reject: (error: unknown) => void;
}

/** Appends in order. Entries that come while one commit is under way share the next. */
export class JournalWriter {
  private readonly waiting: Waiting[] = [];
  private writing = false;
  private lingering?: NodeJS.Timeout;
  /** Reads that are committed, and perhaps not yet on disk. If the database crashes, they are written again. */
  private unflushed: Batch[] = [];
  /** Once an entry has failed only results are taken, lest the journal hold what came after it. */
  private failure?: { error: unknown };

  constructor(
    private readonly desk: Desk,
    private readonly chain: Chain,
    private readonly fence: Fence,
    private head: Head,
    private readonly terms: Writing = IN_A_TRANSACTION,
    private readonly prompts?: Prompts,
  ) {}

  /**
   * Resolves once the entry is committed, with the run's standing as of then, which saves a call a query.
   * That is null if the run has gone on without this writer.
   */
  append(draft: Draft): Promise<Standing | null> {
    return this.enqueue(draft);
  }

  /** Resolves once all that was appended is on disk. Any entry but a read's sees to that by itself. */
  async flush(): Promise<void> {
    if (this.writing || this.waiting.length > 0 || this.unflushed.length > 0) await this.enqueue(null);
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
      if (this.writing) return;
      if (isDraft(content) && content.isRead && isResult(content))
        this.lingering ??= setTimeout(() => void this.writeAll(), RESULT_LINGER_MS);
      else void this.writeAll();
    });
  }

  private async writeAll(): Promise<void> {
    clearTimeout(this.lingering);
    this.lingering = undefined;
    this.writing = true;
    while (this.waiting.length > 0) await this.settle(this.takeNext());
    this.writing = false;
  }

  /** An effect goes alone. Two in one transaction could deadlock with another run's. */
  private takeNext(): Waiting[] {
    let [count, bytes] = [0, 0];
    for (const { content } of this.waiting) {
      if (isEffect(content) || count >= MAX_BATCH.entries || bytes > MAX_BATCH.bytes) break;
      [count, bytes] = [count + 1, bytes + (content?.body.length ?? 0)];
    }
    return this.waiting.splice(0, Math.max(1, count));
  }

  private async settle(group: Waiting[]): Promise<void> {
    const results = group.filter(({ content }) => isDraft(content) && isResult(content));
    try {
      if (this.failure && results.length < group.length) throw this.failure.error;
      const contents = group.map(({ content }) => content);
      const effect = contents.find(isEffect);
      const mayLag = contents.every((content) => isDraft(content) && content.isRead);
      const standing = await (effect ? this.perform(effect) : this.write(contents.filter(isDraft), mayLag));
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
  private async write(drafts: Draft[], mayLag = false): Promise<Standing | null> {
    const { sql, reads } = this.desk;
    const { terms, prompts } = this;
    if (prompts && drafts.some(({ happening }) => isPrompt(happening)))
      await terms.persist(() => prompts.recall());
    const isUnflushed = mayLag && this.hasRoomToLag;
    const batch = this.batchOf(drafts, { isUnflushed, prompts });
    const receipt = await terms.persist(
      async () =>
        (isUnflushed ? await reads?.offer(batch) : null) ??
        (await insert(sql, batch)) ??
        (await this.insertAfterCrash(batch)) ??
        this.lookBack(sql, batch),
    );
    if (!receipt?.written) throw this.refusal(receipt?.held);
    this.unflushed = isUnflushed ? [...this.unflushed, batch] : [];
    terms.onAbridged?.(drafts.reduce((sum, { body }) => sum + body.length, -batch.bytes));
    return this.advance(batch, receipt);
  }

  private get hasRoomToLag(): boolean {
    const bytes = this.unflushed.reduce((sum, batch) => sum + batch.bytes, 0);
    return this.unflushed.length < MAX_UNFLUSHED.batches && bytes < MAX_UNFLUSHED.bytes;
  }

  /** Each batch goes in only on top of the one before, so those that the database still has are passed over. */
  private async insertAfterCrash(batch: Batch): Promise<Receipt | null> {
    if (this.unflushed.length === 0) return null;
    for (const earlier of this.unflushed) await insert(this.desk.sql, earlier);
    return insert(this.desk.sql, batch);
  }

  /** The lock makes a repeat wait for the try before it, and then see whether that went through. */
  private async perform(effect: Effect): Promise<Standing | null> {
    if (this.unflushed.length > 0) await this.write([]);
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

  private batchOf(
    drafts: Draft[],
    how: Pick<Setting, 'isUnflushed' | 'prompts'> = { isUnflushed: false },
  ): Batch {
    const { chain, fence, head: start, terms, unflushed } = this;
    return batchOf(drafts, { ...how, chain, fence, start, usedMs: terms.usedMs(), after: unflushed.at(-1) });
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

const isEffect = (content: Waiting['content']): content is Effect => typeof content === 'function';
const isDraft = (content: Waiting['content']): content is Draft => content !== null && !isEffect(content);

function insert(sql: Sql, batch: Batch): Promise<Receipt | null> {
  return sql.row(APPEND, valuesOf([batch])).catch((error: unknown) => {
    if (hasCode(error, UNIQUE_VIOLATION)) return null;
    throw error;
  });
}
