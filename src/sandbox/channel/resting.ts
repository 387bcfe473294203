import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

/** Whether every thread of a process is waiting for something. `folder` is the process's own in a /proc. */
export function areThreadsResting(folder: string): boolean {
  const tasks = `${folder}/task`;
  const isAsleep = (thread: string): boolean => {
    const stat = readFileSync(`${tasks}/${thread}/stat`, 'latin1');
    return !'RD'.includes(stat.charAt(stat.lastIndexOf(')') + 2));
  };
  try {
    const threads = readdirSync(tasks);
    // One look can miss a thread that hands its work to another which has been looked at already.
    return threads.every(isAsleep) && (threads.length === 1 || readdirSync(tasks).every(isAsleep));
  } catch {
    // A thread has just ended.
    return false;
  }
}

const TICK_MS = 10;

/** How much of the processors a process has had. Null once it has ended. */
export function processorMsOf(folder: string): number | null {
  try {
    const stat = readFileSync(`${folder}/stat`, 'latin1');
    const [user, system] = stat
      .slice(stat.lastIndexOf(')') + 2)
      .split(' ')
      .slice(11, 13);
    return (Number(user) + Number(system)) * TICK_MS;
  } catch {
    return null;
  }
}

export function isProcessResting(pid: number): boolean {
  if (process.platform === 'linux') return areThreadsResting(`/proc/${pid}`);
  // macOS has no /proc, and its `ps` gives the state of a process's busiest thread.
  return /^\s*[SIT]/.test(spawnSync('ps', ['-o', 'state=', '-p', `${pid}`], { encoding: 'latin1' }).stdout);
}
