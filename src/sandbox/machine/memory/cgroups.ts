import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { appendFile, mkdir, readdir, readFile, rmdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { DomainError, messageOf, MIB } from '../../../platform/index.js';
import { MemoryCap, type Occupant } from './memory-cap.js';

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

  async hold(occupant: Occupant, memoryMib: number, onExceeded: () => void): Promise<() => Promise<void>> {
    const group = join(this.root, PREFIX + randomUUID());
    const set = (name: string, value: string | number): Promise<void> =>
      appendFile(join(group, name), `${value}\n`);
    await mkdir(group);
    try {
      await set('memory.max', memoryMib * MIB);
      await set('memory.oom.group', 1);
      if (existsSync(join(group, 'memory.swap.max'))) await set('memory.swap.max', 0);
      for (const pid of await occupant.hostPids()) await set('cgroup.procs', pid);
    } catch (error) {
      void remove(group);
      throw error;
    }
    return async () => {
      const events = await readFile(join(group, 'memory.events'), 'utf8');
      // A kill counts here too when it was the whole machine that ran short, but `oom` only for this cgroup's own cap.
      if (/^oom [1-9]/m.test(events) && /^oom_kill [1-9]/m.test(events)) onExceeded();
      void remove(group);
    };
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
