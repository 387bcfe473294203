import { spawn, type ChildProcess } from 'node:child_process';
import { extname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { ReadAnswer, ReadRequest } from './reader-main.js';

const MAIN = join(import.meta.dirname, `reader-main${extname(import.meta.filename)}`);
const MEMORY_MIB = 1024;
const IDLE_MS = 5 * 60_000;

/** One process that reads PARAMS. It starts on demand, and again after a source has killed it. */
export class ReaderProcess {
  /** How many requests it holds. */
  load = 0;
  private closed = false;
  private child?: ChildProcess;
  private turn: Promise<unknown> = Promise.resolve();
  private deadline?: NodeJS.Timeout;

  /** Null when the source took more stack, memory or time than there is. */
  read(request: ReadRequest, timeoutMs: number): Promise<ReadAnswer | null> {
    this.load++;
    const answer = this.turn.then(() => this.ask(request, timeoutMs)).finally(() => this.load--);
    this.turn = answer.catch(() => undefined);
    return answer;
  }

  close(): void {
    this.closed = true;
    this.stop();
  }

  private stop(): void {
    clearTimeout(this.deadline);
    this.child?.kill('SIGKILL');
    this.child = undefined;
  }

  private async ask(request: ReadRequest, timeoutMs: number): Promise<ReadAnswer | null> {
    clearTimeout(this.deadline);
    const child = this.child?.connected ? this.child : await this.start();
    this.stopAfter(timeoutMs);
    child.send(request);
    const answer = await nextMessage<ReadAnswer>(child);
    this.assertOpen();
    this.stopAfter(answer ? IDLE_MS : 0);
    return answer;
  }

  private assertOpen(): void {
    if (this.closed) throw new Error('The server is stopping.');
  }

  private stopAfter(delayMs: number): void {
    clearTimeout(this.deadline);
    this.deadline = setTimeout(() => this.stop(), delayMs).unref();
  }

  private async start(): Promise<ChildProcess> {
    this.assertOpen();
    // The heap's limit does not cover the native parser, and the shell's does.
    const limited = `ulimit -c 0; ulimit -d ${MEMORY_MIB * 1024}; exec "$@"`;
    const loaders = process.execArgv.filter((argument) => argument.startsWith('--import='));
    const child = spawn('/bin/sh', ['-c', limited, 'sh', process.execPath, ...loaders, MAIN], {
      env: {},
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      serialization: 'advanced',
    });
    this.child = child.on('error', () => child.kill('SIGKILL'));
    const complaint = child.stderr && text(child.stderr);
    if (await nextMessage(child)) return child;
    throw new Error(`The process that reads PARAMS did not start. ${await complaint}`);
  }
}

/** Null if the process ends first. */
function nextMessage<T>(child: ChildProcess): Promise<T | null> {
  return new Promise((resolve) => {
    const onClose = (): void => resolve(null);
    child.once('close', onClose).once('message', (message) => {
      child.off('close', onClose);
      resolve(message as T);
    });
  });
}
