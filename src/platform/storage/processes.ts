import { readFileSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';

/** When a process began, in clock ticks since boot. Null once it has ended. */
export function startTimeOf(pid: number): string | null {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return state === 'Z' ? null : (fields[18] ?? null);
  } catch {
    return null;
  }
}

/** Every SHA-256 in the path of a mount of any process. The kernel knows these even for a sandbox of another worker. */
export async function mountedDigests(): Promise<Set<string>> {
  const digests = new Set<string>();
  for (const pid of (await readdir('/proc')).filter((name) => /^\d+$/.test(name))) {
    const mounts = await readFile(`/proc/${pid}/mountinfo`, 'utf8').catch(() => '');
    for (const [digest] of mounts.matchAll(/[\da-f]{64}/g)) digests.add(digest);
  }
  return digests;
}
