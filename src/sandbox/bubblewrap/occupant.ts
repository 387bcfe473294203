import { readFileSync, readlinkSync } from 'node:fs';
import { readlink } from 'node:fs/promises';
import type { Occupant } from '../machine/memory/memory-cap.js';
import { idsIn, privateBytes, residentBytes } from '../machine/memory/usage.js';

/** `proc` is the sandbox's own /proc. */
export const occupantOf = (proc: string): Occupant => ({
  hostPids: () => hostPidsOf(proc),
  holdsOver: async (bytes) => (await residentBytes(proc)) > bytes && (await privateBytes(proc)) > bytes,
});

/**
 * The ids by which this process knows a sandbox's processes, but for its first. That one only waits, and in a warm
 * sandbox it shares its memory with the template's keeper, which a kill for memory would take along.
 */
async function hostPidsOf(proc: string): Promise<string[]> {
  const inside = idsIn(proc).filter((pid) => pid !== '1');
  const namespace = await readlink(`${proc}/${inside[0]}/ns/pid`);
  const found: string[] = [];
  // They are among the newest, so the search seldom goes far.
  for (const pid of idsIn('/proc').sort((a, b) => Number(b) - Number(a))) {
    if (isGuestIn(namespace, pid) && found.push(pid) === inside.length) break;
  }
  return found;
}

/** The kernel answers in microseconds, which is less than a trip to the thread pool takes. */
function isGuestIn(namespace: string, pid: string): boolean {
  try {
    return (
      readlinkSync(`/proc/${pid}/ns/pid`) === namespace &&
      !/^NSpid:.*\t1$/m.test(readFileSync(`/proc/${pid}/status`, 'latin1'))
    );
  } catch {
    return false; // It is another user's, or has ended.
  }
}
