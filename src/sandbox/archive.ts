import { once } from 'node:events';
import { readdir } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { create, extract } from 'tar';
import type { FolderCache } from '../platform/storage/index.js';
import type { Archive } from './sandbox.js';

/** Holds at most 32 files, so that unpacking it keeps nothing else waiting for long. */
const SLICE_BYTES = 32 * 1024;

/** Equal folders give equal bytes, whenever and by whomever they were written. */
export async function* packFolder(folder: string): AsyncGenerator<Buffer> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const paths = entries.map(({ parentPath, name }) => `./${relative(folder, join(parentPath, name))}`).sort();
  yield* create({ cwd: folder, portable: true, noMtime: true, noDirRecurse: true, strict: true }, paths);
}

/** This machine's one copy of the folder. It is published only once the archive has been read to its end. */
export function cacheArchive(cache: FolderCache, archive: Archive): Promise<string> {
  return cache.ensure(archive.digest, (folder) => unpack(archive.read(), folder));
}

/** `pipeline` would wait forever when tar finishes at the archive's own end mark, ahead of its input's end. */
async function unpack(archive: AsyncIterable<Buffer>, cwd: string): Promise<void> {
  const publicModes = { chmod: true, processUmask: 0o022, umask: 0o022, preserveOwner: false };
  let failure: Error | undefined;
  // Without `strict`, a full disk is only a warning.
  // Without `sync`, each small file takes a dozen trips through the thread pool.
  const unpacker = extract({ cwd, strict: true, sync: true, ...publicModes }).on(
    'error',
    (error: Error) => (failure ??= error),
  );
  const finished = once(unpacker, 'finish');
  finished.catch(() => undefined);
  for await (const chunk of archive) {
    for (let at = 0; at < chunk.length; at += SLICE_BYTES) {
      unpacker.write(chunk.subarray(at, at + SLICE_BYTES));
      await nextTurn();
      if (failure) throw failure;
    }
  }
  unpacker.end();
  await finished;
}
