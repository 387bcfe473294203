import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { unlessMissing } from '../../../platform/storage/index.js';

/** The largest that Linux has on x86-64 and arm64. */
const PAGE_BYTES = process.arch === 'arm64' ? 65_536 : 4096;

/** What a copy of this folder takes in memory. */
export async function roomFor(folder: string): Promise<number> {
  const paths = (await unlessMissing(readdir(folder, { recursive: true }))) ?? [];
  const sizes = await Promise.all(
    paths.map(async (path) => (await unlessMissing(lstat(join(folder, path))))?.size ?? 0),
  );
  return sizes.reduce((sum, size) => sum + Math.ceil(size / PAGE_BYTES) * PAGE_BYTES, 0);
}
