import type { Sql } from '../../platform/database/index.js';
import { valuesOf, type Batch } from './batch.js';
import { APPEND_TO_UNLOCKED, type Receipt } from './journal.store.js';

/** A larger batch gains little, and would keep the others waiting. */
const MAX_BYTES = 64 * 1024;

/** Lets many runs write with one statement. Batches that come while one is under way share the next. */
export class SharedAppends {
  private readonly waiting: { batch: Batch; resolve: (receipt: Receipt | null) => void }[] = [];
  private isWriting = false;

  constructor(private readonly sql: Sql) {}

  /** Null if it was not taken, or if that is not known. Its writer then tries alone, and so learns why. */
  async offer(batch: Batch): Promise<Receipt | null> {
    if (batch.bytes > MAX_BYTES) return null;
    return new Promise((resolve) => {
      this.waiting.push({ batch, resolve });
      if (!this.isWriting) void this.writeAll();
    });
  }

  private async writeAll(): Promise<void> {
    this.isWriting = true;
    while (this.waiting.length > 0) {
      const group = this.waiting.splice(0);
      const values = valuesOf(group.map(({ batch }) => batch));
      const receipts = await this.sql.rows(APPEND_TO_UNLOCKED, values).catch(() => []);
      for (const receipt of receipts) group[receipt.place]?.resolve(receipt);
      for (const { resolve } of group) resolve(null);
    }
    this.isWriting = false;
  }
}
