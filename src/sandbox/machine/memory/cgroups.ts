import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { appendFile, mkdir, readdir, readFile, readlink, rmdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { DomainError, messageOf, MIB } from '../../../platform/index.js';
import { MemoryCap } from './memory-cap.js';
import { idsIn } from './usage.js';

const PREFIX = 'sandbox-';

/** The kernel holds each sandbox to its cap, in a cgroup of its own. Its scratch files count too. */
export class Cgroups extends MemoryCap {
  private constructor(private readonly root: string) {
    super();
  }

  static async open(root: string): Promise<Cgroups> {
    await writeFile(join(root, 'cgroup.subtree_control'), '+memory', { flag: 'r+' }).catch(
      (error: unknown) => {
        throw new DomainError(
          'BAD_SETTING',
          `PAWL_CGROUP must name a cgroup v2 folder that Pawl may write to, which has the memory controller and no process of its own (${messageOf(error)}).`,
        );
      },
    );
    // A killed worker leaves empty ones behind. The kernel refuses to remove one that is in use.
    for (const name of await readdir(root))
      if (name.startsWith(PREFIX)) await rmdir(join(root, name)).catch(() => undefined);
    return new Cgroups(root);
  }

  async hold(proc: string, memoryMib: number, onExceeded: () => void): Promise<() => Promise<void>> {
    const group = join(this.root, PREFIX + randomUUID());
    const set = (name: string, value: string | number): Promise<void> =>
      appendFile(join(group, name), `${value}\n`);
    await mkdir(group);
    try {
      await set('memory.max', memoryMib * MIB);
      await set('memory.oom.group', 1);
      if (existsSync(join(group, 'memory.swap.max'))) await set('memory.swap.max', 0);
      for (const pid of await hostPidsOf(proc)) await set('cgroup.procs', pid);
    } catch (error) {
      void remove(group);
      throw error;
    }
    return async () => {
      if (/^oom_kill [1-9]/m.test(await readFile(join(group, 'memory.events'), 'utf8'))) onExceeded();
      void remove(group);
    };
  }
}

/**
 * The ids by which this process knows a sandbox's processes, but for its first. That one only waits, and in a warm
 * sandbox it shares its memory with the template's keeper, which a kill for memory would take along.
 */
async function hostPidsOf(proc: string): Promise<string[]> {
  const inside = (await idsIn(proc)).filter((pid) => pid !== '1');
  const namespace = await readlink(`${proc}/${inside[0]}/ns/pid`);
  const found: string[] = [];
  // They are among the newest, so the search seldom goes far.
  for (const pid of (await idsIn('/proc')).sort((a, b) => Number(b) - Number(a))) {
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

/** A cgroup stays busy until the kernel has freed its killed processes. */
async function remove(group: string): Promise<void> {
  for (let waitMs = 10; waitMs < 60_000; waitMs *= 2) {
    await delay(waitMs, undefined, { ref: false });
    if (
      await rmdir(group).then(
        () => true,
        () => false,
      )
    )
      return;
  }
}
