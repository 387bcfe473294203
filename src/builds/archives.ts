import { once } from 'node:events';
import { readdir } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { Injectable } from '@nestjs/common';
import { create, extract } from 'tar';
import { BlobStore, Database, FolderCache } from '../platform/index.js';
import { claimBlob } from './blob-claim.entity.js';

/** Folders as blobs. Equal folders give equal digests, whenever and by whomever they were written. */
@Injectable()
export class Archives {
  constructor(
    private readonly database: Database,
    private readonly blobs: BlobStore,
    private readonly cache: FolderCache,
  ) {}

  /** `onBytes` sees the archive's size grow, and may throw to refuse the folder. */
  async store(folder: string, onBytes?: (total: number) => void): Promise<string> {
    const entries = await readdir(folder, { recursive: true, withFileTypes: true });
    const paths = entries
      .map(({ parentPath, name }) => `./${relative(folder, join(parentPath, name))}`)
      .sort();
    const archive = create(
      { cwd: folder, portable: true, noMtime: true, noDirRecurse: true, strict: true },
      paths,
    );
    return this.blobs.put(
      (async function* () {
        let total = 0;
        for await (const chunk of archive) {
          onBytes?.((total += chunk.length));
          yield chunk;
        }
      })(),
      (digest) => claimBlob(this.database, digest),
    );
  }

  /** The folder on this machine. It is published only once the blob has matched its digest. */
  open(digest: string): Promise<string> {
    return this.cache.ensure(digest, (folder) => unpack(this.blobs.read(digest), folder));
  }
}

/** `pipeline` would wait forever when tar finishes at the archive's own end mark, ahead of its input's end. */
async function unpack(archive: AsyncIterable<Buffer>, cwd: string): Promise<void> {
  const publicModes = { chmod: true, processUmask: 0o022, umask: 0o022, preserveOwner: false };
  // Without `strict`, a full disk is only a warning.
  const unpacker = extract({ cwd, strict: true, ...publicModes }).on('error', () => undefined);
  const finished = once(unpacker, 'finish');
  finished.catch(() => undefined);
  for await (const chunk of archive) {
    if (!unpacker.write(chunk)) await Promise.race([once(unpacker, 'drain'), finished]);
  }
  unpacker.end();
  await finished;
}
