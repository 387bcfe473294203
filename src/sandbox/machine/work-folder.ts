import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { makePublicFolder, writeTree, type DataFolder, type FileTree } from '../../platform/storage/index.js';
import { packFolder } from '../archive.js';
import type { WorkFolder } from '../sandbox.js';

/** Lends a folder that a sandbox's user can write into. Its parent keeps everyone else out. */
export function withWorkFolder<T>(
  data: DataFolder,
  files: FileTree,
  use: (path: string, folder: WorkFolder) => Promise<T>,
): Promise<T> {
  return data.withScratch(async (scratch) => {
    const path = await makePublicFolder(join(scratch, 'work'), 0o777);
    await writeTree(path, files, 0o666);
    return use(path, {
      list: (folder) => readdir(join(path, folder)),
      // A stream that is opened ahead of its reader has nobody to tell of an error.
      async *read(file) {
        yield* createReadStream(join(path, file));
      },
      pack: (folder) => packFolder(join(path, folder)),
    });
  });
}
