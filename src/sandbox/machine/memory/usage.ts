import { lstat, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unlessMissing } from '../../../platform/storage/index.js';

/** The largest that Linux has on x86-64 and arm64. */
const PAGE_BYTES = process.arch === 'arm64' ? 65_536 : 4096;

// A process may end between being listed and being read.
const read = (path: string): Promise<string> => readFile(path, 'latin1').catch(() => '');

export const idsIn = async (folder: string): Promise<string[]> =>
  (await readdir(folder).catch(() => [])).filter((name) => /^\d+$/.test(name));

/** Sums some of the fields of one file over the processes in `proc`. Process 1 is Pawl's own. */
async function sumBytes(proc: string, file: string, fields: RegExp): Promise<number> {
  const bytesAt = async (folder: string): Promise<number> =>
    [...(await read(`${folder}/${file}`)).matchAll(fields)].reduce(
      (sum, [, kib]) => sum + Number(kib) * 1024,
      0,
    );
  let total = 0;
  for (const pid of (await idsIn(proc)).filter((id) => id !== '1')) {
    let bytes = await bytesAt(`${proc}/${pid}`);
    // A process whose first thread has ended shows its memory only under the others.
    for (const thread of bytes ? [] : await idsIn(`${proc}/${pid}/task`))
      bytes ||= await bytesAt(`${proc}/${pid}/task/${thread}`);
    total += bytes;
  }
  return total;
}

/** Quick to read, and too high when processes share pages. */
export const residentBytes = (proc: string): Promise<number> =>
  sumBytes(proc, 'status', /^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm);

/** The same with shared pages counted once, for which the kernel walks every page. */
export const privateBytes = (proc: string): Promise<number> =>
  sumBytes(proc, 'smaps_rollup', /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)/gm);

/** With the processes' share of mapped files too. */
export const proportionalBytes = (proc: string): Promise<number> =>
  sumBytes(proc, 'smaps_rollup', /^Pss:\s+(\d+)/gm);

/** What a copy of this folder takes in memory. */
export async function roomFor(folder: string): Promise<number> {
  const paths = (await unlessMissing(readdir(folder, { recursive: true }))) ?? [];
  const sizes = await Promise.all(
    paths.map(async (path) => (await unlessMissing(lstat(join(folder, path))))?.size ?? 0),
  );
  return sizes.reduce((sum, size) => sum + Math.ceil(size / PAGE_BYTES) * PAGE_BYTES, 0);
}
