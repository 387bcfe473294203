import { readdirSync, readFileSync } from 'node:fs';

const FIRST_PROCESS = 2;

/** Whether every thread of a guest's first process is waiting for something. `proc` is its sandbox's /proc. */
export function isResting(proc: string): boolean {
  const tasks = `${proc}/${FIRST_PROCESS}/task`;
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
