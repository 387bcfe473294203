import { readdir, readFile } from 'node:fs/promises';

// A process may end between being listed and being read.
const read = (path: string): Promise<string> => readFile(path, 'latin1').catch(() => '');

export const idsIn = async (folder: string): Promise<string[]> =>
  (await readdir(folder).catch(() => [])).filter((name) => /^\d+$/.test(name));

/** Sums some of the fields of one file over the processes in `proc`. The first `own` are Pawl's. */
async function sumBytes(proc: string, file: string, fields: RegExp, own = 1): Promise<number> {
  const bytesAt = async (folder: string): Promise<number> =>
    [...(await read(`${folder}/${file}`)).matchAll(fields)].reduce(
      (sum, [, kib]) => sum + Number(kib) * 1024,
      0,
    );
  let total = 0;
  for (const pid of (await idsIn(proc)).filter((id) => Number(id) > own)) {
    let bytes = await bytesAt(`${proc}/${pid}`);
    // A process whose first thread has ended shows its memory only under the others.
    for (const thread of bytes ? [] : await idsIn(`${proc}/${pid}/task`))
      bytes ||= await bytesAt(`${proc}/${pid}/task/${thread}`);
    total += bytes;
  }
  return total;
}

/** Quick to read, and too high when processes share pages. */
export const residentBytes = (proc: string, own?: number): Promise<number> =>
  sumBytes(proc, 'status', /^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm, own);

/** The same with shared pages counted once, for which the kernel walks every page. */
export const privateBytes = (proc: string, own?: number): Promise<number> =>
  sumBytes(proc, 'smaps_rollup', /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)/gm, own);

/** With the processes' share of mapped files too. */
export const proportionalBytes = (proc: string): Promise<number> =>
  sumBytes(proc, 'smaps_rollup', /^Pss:\s+(\d+)/gm);
