import { spawn, type ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { MachineFault, messageOf } from '../errors.js';
import type { TaskAnswer, TaskRequest } from './serve-tasks.js';

export const SIDE_MEMORY_MIB = 1024;
/** The kind of need that a side process is, before the path of its program. */
export const SIDE_PROCESS = 'side-process';
const IDLE_MS = 5 * 60_000;

/** One process that serves tasks. It starts on demand, and again after a task has killed it. */
export class SideProcess {
  private child?: ChildProcess;
  private deadline?: NodeJS.Timeout;

  constructor(private readonly main: string) {}

  /** One at a time. Null when the task took more stack, memory or time than there is. */
  async ask(request: TaskRequest): Promise<TaskAnswer | null> {
    clearTimeout(this.deadline);
    const child = await this.ready();
    this.stopAfter(request.timeoutMs);
    child.send(request);
    const answer = await nextMessage<TaskAnswer>(child);
    if (answer) this.stopAfter(IDLE_MS);
    else this.stop();
    return answer;
  }

  async ready(): Promise<ChildProcess> {
    if (this.child?.connected) return this.child;
    try {
      return await this.start();
    } catch (error) {
      const message = `${this.main} did not start. ${messageOf(error)}`;
      throw new MachineFault('SIDE_PROCESS_UNAVAILABLE', message, `${SIDE_PROCESS}:${this.main}`);
    }
  }

  stop(): void {
    clearTimeout(this.deadline);
    this.child?.kill('SIGKILL');
    this.child = undefined;
  }

  private stopAfter(delayMs: number): void {
    clearTimeout(this.deadline);
    this.deadline = setTimeout(() => this.stop(), delayMs).unref();
  }

  private async start(): Promise<ChildProcess> {
    // The heap's limit does not cover a native parser, and the shell's does.
    const limited = `ulimit -c 0; ulimit -d ${SIDE_MEMORY_MIB * 1024}; exec "$@"`;
    const loaders = process.execArgv.filter((argument) => argument.startsWith('--import='));
    // Without this, V8 would put off collecting until the shell's limit had ended it.
    const heap = `--max-old-space-size=${SIDE_MEMORY_MIB * 0.625}`;
    const child = spawn('/bin/sh', ['-c', limited, 'sh', process.execPath, heap, ...loaders, this.main], {
      env: {},
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      serialization: 'advanced',
    });
    this.child = child.on('error', () => child.kill('SIGKILL'));
    const stderr = (child.stderr as Socket).unref();
    child.channel?.unref();
    const complaint = text(stderr);
    if (await nextMessage(child)) return child;
    stderr.ref();
    throw new Error(await complaint);
  }
}

export async function trySideProcess(main: string): Promise<void> {
  const side = new SideProcess(main);
  await side.ready();
  side.stop();
}

/** Null if the process ends first. Only while it is waited for does it keep this one alive. */
function nextMessage<T>(child: ChildProcess): Promise<T | null> {
  return new Promise((resolve) => {
    const onEnd = (): void => resolve(null);
    child.ref();
    child.once('exit', onEnd).once('error', onEnd);
    child.once('message', (message) => {
      child.off('exit', onEnd).off('error', onEnd).unref();
      resolve(message as T);
    });
  });
}
