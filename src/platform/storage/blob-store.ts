import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { open, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Injectable } from '@nestjs/common';
import { hasCode } from '../errors.js';
import { DataFolder } from './data-folder.js';

/** The blob is gone, or no longer hashes to its name. */
export class BlobLostError extends Error {
  override readonly name = 'BlobLostError';
}

/** Immutable files, each named by the SHA-256 of its content. */
@Injectable()
export class BlobStore {
  private readonly root: string;

  constructor(private readonly data: DataFolder) {
    this.root = data.part('blobs');
  }

  /** The blob appears whole or not at all, and is on disk when this resolves. */
  put(content: AsyncIterable<Uint8Array>): Promise<string> {
    return this.data.withScratch(async (scratch) => {
      const hash = createHash('sha256');
      const draft = join(scratch, 'blob');
      await pipeline(
        async function* () {
          for await (const chunk of content) {
            hash.update(chunk);
            yield chunk;
          }
        },
        createWriteStream(draft, { flush: true }),
      );
      const digest = hash.digest('hex');
      await rename(draft, join(this.root, digest));
      const folder = await open(this.root);
      await folder.sync().finally(() => folder.close());
      return digest;
    });
  }

  /** Throws after the last chunk if the content is not what was stored, so publish nothing before the end. */
  async *read(digest: string): AsyncGenerator<Buffer> {
    const hash = createHash('sha256');
    try {
      for await (const chunk of createReadStream(join(this.root, digest)) as AsyncIterable<Buffer>) {
        hash.update(chunk);
        yield chunk;
      }
    } catch (error) {
      throw hasCode(error, 'ENOENT') ? new BlobLostError(`Blob ${digest} is missing from the store.`) : error;
    }
    if (hash.digest('hex') !== digest) throw new BlobLostError(`Blob ${digest} does not match its digest.`);
  }
}
