import { readdirSync, readFileSync } from 'node:fs';
import { Runtime } from '../../runtimes/index.js';

const FIRST_PROCESS = 2;

/** Whether a guest's first process is waiting for something. `proc` is its sandbox's /proc. */
export function isResting(proc: string, runtime: Runtime): boolean {
  const tasks = `${proc}/${FIRST_PROCESS}/task`;
  const isAsleep = (thread: string | number): boolean => {
    const stat = readFileSync(`${tasks}/${thread}/stat`, 'latin1');
    return !'RD'.includes(stat.charAt(stat.lastIndexOf(')') + 2));
  };
  try {
    // Node's other threads compile and collect garbage. They count only while the first one waits for them.
    if (runtime === Runtime.NODE)
      return (
        isAsleep(FIRST_PROCESS) &&
        !readFileSync(`${tasks}/${FIRST_PROCESS}/wchan`, 'latin1').includes('futex')
      );
    const threads = readdirSync(tasks);
    // One look can miss a thread that hands its work to another which has been looked at already.
    return threads.every(isAsleep) && (threads.length === 1 || readdirSync(tasks).every(isAsleep));
  } catch {
    // A thread has just ended.
    return false;
  }
}
