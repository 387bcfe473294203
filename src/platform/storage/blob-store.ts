import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { SHA256_HEX } from '../digest.js';
import type { DataFolder } from './data-folder.js';

/** The blob is gone, or no longer hashes to its name. */
export class BlobLostError extends Error {
  override readonly name = 'BlobLostError';
}

/** The store is down, full or closed to us. Trying again later may help. */
export class BlobStoreError extends Error {
  override readonly name = 'BlobStoreError';
}

function storeFailed(cause: unknown): never {
  throw new BlobStoreError(`The blob store failed. ${String(cause)}`, { cause });
}

export interface StoredBlob {
  digest: string;
  bytes: number;
}

/** Immutable files, each named by the SHA-256 of its content. Every process of an installation shares them. */
export abstract class BlobStore {
  constructor(private readonly data: DataFolder) {}

  /** The blob appears whole or not at all, and is durable when this resolves. */
  put(content: AsyncIterable<Uint8Array>, beforeSave?: (digest: string) => Promise<void>): Promise<string> {
    return this.data.withScratch(async (scratch) => {
      const hash = createHash('sha256');
      const draft = join(scratch, 'blob');
      await pipeline(async function* () {
        for await (const chunk of content) {
          hash.update(chunk);
          yield chunk;
        }
      }, createWriteStream(draft));
      const digest = hash.digest('hex');
      await beforeSave?.(digest);
      await this.save(digest, draft).catch(storeFailed);
      return digest;
    });
  }

  /** Throws after the last chunk if the content is not what was stored, so publish nothing before the end. */
  async *read(digest: string): AsyncGenerator<Buffer> {
    const content = await this.open(digest).catch(storeFailed);
    if (!content) throw new BlobLostError(`Blob ${digest} is missing from the store.`);
    const hash = createHash('sha256');
    try {
      for await (const chunk of content) {
        hash.update(chunk);
        yield chunk;
      }
    } catch (error) {
      storeFailed(error);
    }
    if (hash.digest('hex') !== digest) throw new BlobLostError(`Blob ${digest} does not match its digest.`);
  }

  /** Leaves out whatever else lies in the same place. */
  async *list(): AsyncGenerator<StoredBlob> {
    for await (const entry of this.entries()) if (SHA256_HEX.test(entry.digest)) yield entry;
  }

  /** A blob that is not there is no error. */
  abstract remove(digest: string): Promise<void>;

  /** Throws with the cause if the store cannot be reached. */
  abstract check(): Promise<void>;

  /** Replaces any earlier copy, which mends a damaged one. */
  protected abstract save(digest: string, file: string): Promise<void>;

  /** Null only when the store says that it has no such blob. An outage throws. */
  protected abstract open(digest: string): Promise<AsyncIterable<Buffer> | null>;

  protected abstract entries(): AsyncIterable<StoredBlob>;
}
