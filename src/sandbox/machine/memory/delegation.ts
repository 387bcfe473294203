import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

const MOUNT = '/sys/fs/cgroup';

export interface Self {
  /** The folder of its cgroup. */
  cgroup: string;
  pid: number;
  uid?: number;
}

export async function findSelf(): Promise<Self> {
  const listed = await readFile('/proc/self/cgroup', 'utf8').catch(() => '');
  return {
    cgroup: join(MOUNT, /^0::(.*)$/m.exec(listed)?.[1] ?? ''),
    pid: process.pid,
    uid: process.getuid?.(),
  };
}

/**
 * Whether the host has handed this very cgroup to this process alone, as systemd's `Delegate=` does. Root may write to
 * any, and a user owns all below their login's, so the sign is that the owner changes here.
 */
export async function isDelegated({ cgroup, pid, uid }: Self): Promise<boolean> {
  const owns = async (path: string): Promise<boolean> => (await stat(path)).uid === uid;
  const wordsIn = async (file: string): Promise<string[]> =>
    (await readFile(join(cgroup, file), 'utf8')).trim().split(/\s+/);
  try {
    return (
      uid !== 0 &&
      (await owns(join(cgroup, 'cgroup.subtree_control'))) &&
      !(await owns(dirname(cgroup))) &&
      (await wordsIn('cgroup.controllers')).includes('memory') &&
      (await wordsIn('cgroup.procs')).join() === `${pid}`
    );
  } catch {
    // The host has no cgroup v2.
    return false;
  }
}

/** A cgroup can limit its children only while it holds no process itself. */
export async function moveBelow({ cgroup, pid }: Self): Promise<void> {
  await mkdir(join(cgroup, 'server'), { recursive: true });
  await writeFile(join(cgroup, 'server', 'cgroup.procs'), `${pid}`);
}
