import { DomainError, type Fault } from '../errors.js';
import { withinTime } from './within-time.js';

/** Pure functions, by name. Their arguments and results are copied between processes. */
export type Tasks = Record<string, (...args: never[]) => unknown>;

export interface TaskRequest {
  task: string;
  args: unknown[];
  timeoutMs: number;
}

export type TaskAnswer = { result: unknown } | { faults: readonly Fault[] } | { error: unknown };

/** Makes this process a side process: it says that it is ready, and then answers each request in turn. */
export function serveTasks(tasks: Tasks): void {
  const answer = ({ task, args, timeoutMs }: TaskRequest): TaskAnswer => {
    try {
      // Its parent ends it at the limit too, unless that one has died.
      return withinTime(timeoutMs, () => tasks[task]?.(...(args as never[]))) ?? process.exit(1);
    } catch (error) {
      return error instanceof DomainError ? { faults: error.faults } : { error };
    }
  };
  // Ctrl-C and systemd signal this process too. It has to serve while its parent drains, and ends when that does.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
  process.on('message', (request: TaskRequest) => process.send?.(answer(request)));
  process.send?.('ready');
}
