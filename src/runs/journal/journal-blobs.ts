import { Injectable } from '@nestjs/common';
import { Database } from '../../platform/database/index.js';
import { BlobLostError, BlobStore, claimBlob, type StoredBlob } from '../../platform/storage/index.js';
import { broken } from './chain.js';
import { HOLD_BODY } from './journal-blob.store.js';

/** The kind of the blobs that journals name. */
export const JOURNAL_BODY = 'journal-body';

/** The bodies that are too large for the database. An entry names one by its digest, which the chain covers. */
@Injectable()
export class JournalBlobs {
  constructor(
    private readonly database: Database,
    private readonly store: BlobStore,
  ) {}

  async put(runId: string, content: AsyncIterable<Buffer> & { length: number }): Promise<StoredBlob> {
    const digest = await this.store.put(content, async (digest) => {
      // In this order, a removal either sees the hold or is over before the claim is granted.
      await this.database.execute(HOLD_BODY, { runId, digest });
      await claimBlob(this.database, JOURNAL_BODY, digest);
    });
    return { digest, bytes: content.length };
  }

  /** Throws JOURNAL_BROKEN, at the latest after the last chunk. So hand out nothing before the end. */
  async *read({ digest }: StoredBlob): AsyncGenerator<Buffer> {
    try {
      yield* this.store.read(digest);
    } catch (error) {
      throw error instanceof BlobLostError ? broken(error.message) : error;
    }
  }
}
