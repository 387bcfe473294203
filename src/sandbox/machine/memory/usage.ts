import { readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';

type Read = (path: string) => Promise<string>;

/** For what the kernel answers in microseconds, which is less than a trip to the thread pool takes. */
const readAtOnce: Read = async (path) => readFileSync(path, 'latin1');
const readAside: Read = (path) => readFile(path, 'latin1');

export function idsIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => /^\d+$/.test(name));
  } catch {
    return []; // Its process has ended.
  }
}

/** Sums some of the fields of one file over the processes in `proc`. The first `own` are Pawl's. */
async function sumBytes(proc: string, read: Read, file: string, fields: RegExp, own = 1): Promise<number> {
  // A process may end between being listed and being read.
  const bytesAt = async (folder: string): Promise<number> =>
    [...(await read(`${folder}/${file}`).catch(() => '')).matchAll(fields)].reduce(
      (sum, [, kib]) => sum + Number(kib) * 1024,
      0,
    );
  let total = 0;
  for (const pid of idsIn(proc).filter((id) => Number(id) > own)) {
    let bytes = await bytesAt(`${proc}/${pid}`);
    // A process whose first thread has ended shows its memory only under the others.
    for (const thread of bytes ? [] : idsIn(`${proc}/${pid}/task`))
      bytes ||= await bytesAt(`${proc}/${pid}/task/${thread}`);
    total += bytes;
  }
  return total;
}

/** Quick to read, and too high when processes share pages. */
export const residentBytes = (proc: string, own?: number): Promise<number> =>
  sumBytes(proc, readAtOnce, 'status', /^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm, own);

/** The same with shared pages counted once, for which the kernel walks every page. */
export const privateBytes = (proc: string, own?: number): Promise<number> =>
  sumBytes(proc, readAside, 'smaps_rollup', /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)/gm, own);

/** With the processes' share of mapped files too. */
export const proportionalBytes = (proc: string): Promise<number> =>
  sumBytes(proc, readAside, 'smaps_rollup', /^Pss:\s+(\d+)/gm);
