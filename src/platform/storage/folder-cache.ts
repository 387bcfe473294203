import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { hasCode } from '../errors.js';
import { DataFolder } from './data-folder.js';
import { makePublicFolder } from './file-tree.js';
import { SingleFlight } from './single-flight.js';

/** Immutable folders on this machine, each of which can be made again from its key. */
@Injectable()
export class FolderCache {
  private readonly root: string;
  private readonly filling = new SingleFlight<string>();

  constructor(private readonly data: DataFolder) {
    this.root = data.part('cache');
  }

  /** The folder for this key. When it is missing, `fill` makes it, and it appears whole or not at all. */
  async ensure(key: string, fill: (folder: string) => Promise<void>): Promise<string> {
    const path = join(this.root, key);
    if (existsSync(path)) return path;
    return this.filling.run(key, () =>
      this.data.withScratch(async (scratch) => {
        const draft = await makePublicFolder(join(scratch, 'draft'));
        await fill(draft);
        return this.adopt(key, draft);
      }),
    );
  }

  /** Moves a finished folder in. Another process may have been first, with the same content. */
  async adopt(key: string, folder: string): Promise<string> {
    const path = join(this.root, key);
    await rename(folder, path).catch((error: unknown) => {
      if (!hasCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
    });
    return path;
  }
}
