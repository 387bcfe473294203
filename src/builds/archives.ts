import { Injectable } from '@nestjs/common';
import { Database } from '../platform/database/index.js';
import { HandBack } from '../platform/queue/index.js';
import { BlobLostError, BlobStore, claimBlob, FolderCache } from '../platform/storage/index.js';
import { cacheArchive, type Archive } from '../sandbox/index.js';

/** The kind of blob that is a layer or compiled code. */
export const IMAGE_PART = 'IMAGE_PART';

/** Packed folders as blobs. */
@Injectable()
export class Archives {
  constructor(
    private readonly database: Database,
    private readonly blobs: BlobStore,
    private readonly cache: FolderCache,
  ) {}

  store(packed: AsyncIterable<Buffer>): Promise<string> {
    return this.blobs.put(packed, (digest) => claimBlob(this.database, IMAGE_PART, digest));
  }

  /** For a sandbox. Throws `BlobLostError` unless this machine has a copy of it, or can make one. */
  async open(digest: string): Promise<Archive> {
    await this.unpack(digest);
    return { digest, read: () => this.read(digest) };
  }

  /** This machine's copy, for the server's own reading. */
  unpack(digest: string): Promise<string> {
    return cacheArchive(this.cache, { digest, read: () => this.blobs.read(digest) });
  }

  private async *read(digest: string): AsyncGenerator<Buffer> {
    try {
      yield* this.blobs.read(digest);
    } catch (error) {
      if (!(error instanceof BlobLostError)) throw error;
      // Without the copy, the next try learns of the loss in time to build it again.
      await this.cache.evict(digest);
      throw new HandBack(`${error.message} Try again.`);
    }
  }
}
