import { dirname, extname, join } from 'node:path';
import { DomainError, MachineFault, type Place } from '../errors.js';
import type { Tasks } from './serve-tasks.js';
import { SIDE_MEMORY_MIB, SideProcess } from './side-process.js';

const PROCESSES = 4;

export interface TaskLimit extends Place {
  seconds: number;
  /** The refusal, given the limit in words. */
  explain: (limit: string) => string;
}

/**
 * Does work whose cost a user decides outside the server, under a cap on time and memory. A thread would not do:
 * a native parser can overflow its stack, and that ends the whole process.
 */
export class SideProcesses<Served extends Tasks> {
  private readonly all: SideProcess[];
  private readonly free: SideProcess[];
  private readonly waiting: ((process: SideProcess) => void)[] = [];
  private closed = false;

  /** `main` names the file beside `neighbour` that calls `serveTasks`. */
  constructor(neighbour: string, main: string) {
    const path = join(dirname(neighbour), main + extname(neighbour));
    this.all = Array.from({ length: PROCESSES }, () => new SideProcess(path));
    this.free = [...this.all];
  }

  async run<Name extends keyof Served & string>(
    task: Name,
    args: Parameters<Served[Name]>,
    limit: TaskLimit,
  ): Promise<ReturnType<Served[Name]>> {
    // The one that was used last is the likeliest to be running.
    const process = this.free.pop() ?? (await new Promise<SideProcess>((take) => this.waiting.push(take)));
    try {
      this.assertOpen();
      const answer = await process.ask({ task, args, timeoutMs: limit.seconds * 1000 });
      this.assertOpen();
      if (!answer) throw refusalOf(limit);
      if ('result' in answer) return answer.result as ReturnType<Served[Name]>;
      throw 'faults' in answer ? new DomainError(answer.faults) : answer.error;
    } finally {
      const next = this.waiting.shift();
      if (next) next(process);
      else this.free.push(process);
    }
  }

  close(): void {
    this.closed = true;
    for (const each of this.all) each.stop();
  }

  private assertOpen(): void {
    if (this.closed) throw new MachineFault('SIDE_PROCESS_UNAVAILABLE', 'The server is stopping.');
  }
}

function refusalOf({ seconds, explain, ...place }: TaskLimit): DomainError {
  return new DomainError('LIMIT_EXCEEDED', explain(`${seconds} s and ${SIDE_MEMORY_MIB / 1024} GiB`), place);
}
