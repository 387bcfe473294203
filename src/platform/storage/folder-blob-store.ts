import { randomUUID } from 'node:crypto';
import { access, constants, copyFile, open, opendir, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { BlobStore, type StoredBlob } from './blob-store.js';
import { ABANDONED_AFTER_MS, type DataFolder } from './data-folder.js';
import { unlessMissing } from './missing.js';

const DRAFT = 'pawl-draft-';

/** Blobs as files in one folder, which may be on a file system that several machines share. */
export class FolderBlobStore extends BlobStore {
  constructor(
    data: DataFolder,
    private readonly locate: () => string,
  ) {
    super(data);
  }

  private get root(): string {
    return this.locate();
  }

  async remove(digest: string): Promise<void> {
    await rm(join(this.root, digest), { force: true });
  }

  async check(): Promise<void> {
    await access(this.root, constants.R_OK | constants.W_OK);
  }

  protected async save(digest: string, file: string): Promise<void> {
    const draft = join(this.root, DRAFT + randomUUID());
    try {
      await copyFile(file, draft, constants.COPYFILE_FICLONE);
      await flush(draft);
      await rename(draft, join(this.root, digest));
      await flush(this.root);
    } finally {
      await rm(draft, { force: true });
    }
  }

  protected async open(digest: string): Promise<AsyncIterable<Buffer> | null> {
    return (await unlessMissing(open(join(this.root, digest))))?.createReadStream() ?? null;
  }

  protected async *entries(): AsyncGenerator<StoredBlob> {
    for await (const { name } of await opendir(this.root)) {
      const stats = await unlessMissing(stat(join(this.root, name)));
      if (!stats) continue;
      // What a process left when it was killed while saving. Whoever lists the store is tidying it anyway.
      if (name.startsWith(DRAFT) && stats.mtimeMs < Date.now() - ABANDONED_AFTER_MS) await this.remove(name);
      else yield { digest: name, bytes: stats.size };
    }
  }
}

async function flush(path: string): Promise<void> {
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}
