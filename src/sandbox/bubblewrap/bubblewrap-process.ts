import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { PassThrough } from 'node:stream';
import { hasCode, messageOf } from '../../platform/index.js';
import { LOST } from '../guest.js';
import { FIRST_TEXT_DESCRIPTOR } from './arguments.js';
import { descriptors } from '../machine/descriptors.js';
import { diagnose } from './diagnosis.js';
import { Listeners, type Listener } from './listeners.js';
import { drained, type LocalGuest } from './local-guest.js';
import { MAKE_PIPE, openPipeOf } from './log-pipe.js';
import { quote } from '../machine/quote.js';

type Streams = [command: Socket, said: Socket, null, channel: Socket, ipc: null, info: Socket];

/** The shell's command, the log, nothing, the channel, Node's IPC, and bubblewrap's description of the sandbox. */
const OWN = ['pipe', 'pipe', 'ignore', 'pipe', 'ipc', 'pipe'] as const;
const KILLED = 137;
const QUOTED_LENGTH = 2000;
/** If the machine does run out of memory, the kernel picks a sandbox, and not the worker or the database. */
const BE_KILLED_FIRST = 'echo 1000 >/proc/self/oom_score_adj\n';

/**
 * One bubblewrap process, and everything in it. It begins as a shell that waits for its command,
 * because forking a process as large as the server takes milliseconds that can be spent ahead of need.
 */
export class BubblewrapProcess {
  // Its own session leaves the guest no terminal, and lets one signal reach the whole sandbox.
  readonly child = spawn('/bin/sh', { cwd: '/', env: {}, stdio: descriptors([...OWN]), detached: true });
  readonly log = new PassThrough();
  readonly channel: Socket;
  /** The exit code, once the last process has let go of the sandbox's streams. */
  readonly ended: Promise<number>;
  /** The sandbox's own /proc. */
  readonly proc: Promise<string>;
  /** The end of what it printed before any launch, which is why a sandbox could not be made. */
  errors = '';
  private bwrap = '';
  private killed = false;
  private readonly command: Socket;
  private readonly hasLog: Promise<void>;
  private noteExit!: (exitCode: number) => void;

  constructor() {
    const exited = new Promise<number>((resolve) => {
      this.noteExit = resolve;
      this.child.on('exit', (code) => resolve(code ?? (this.killed ? KILLED : LOST)));
      this.child.on('error', (error) => {
        this.noteError(error.message);
        if (this.child.pid === undefined) resolve(127);
      });
    });
    const [command, said, , channel, , info] = this.child.stdio as unknown as Streams;
    this.command = command.on('error', () => undefined);
    this.log.on('data', this.noteError);
    this.hasLog = this.openLog(said);
    this.channel = channel;
    let described = '';
    info.on('data', (chunk: Buffer) => (described += chunk.toString()));
    this.proc = drained(info).then(() => `/proc/${/"child-pid": (\d+)/.exec(described)?.[1]}/root/proc`);
    this.ended = drained(this.log, channel).then(() => exited);
  }

  get isAlive(): boolean {
    const { pid, exitCode, signalCode } = this.child;
    return pid !== undefined && exitCode === null && signalCode === null;
  }

  /** `filter` is the path of a seccomp program. Each of `texts` is put on a descriptor for bubblewrap to read. */
  exec(bwrap: string, filter: string, texts: string[], args: string[]): void {
    this.bwrap = bwrap;
    const words = [bwrap, '--info-fd', '5', '--seccomp', '6', ...args].map(quote);
    const inputs = texts.map((_, index) => `${FIRST_TEXT_DESCRIPTOR + index}<<'END'`);
    const line = `exec ${words.join(' ')} >&2 </dev/null 6<${quote(filter)} ${inputs.join(' ')}`;
    const script = `${line}\n${texts.map((text) => `${text}\nEND\n`).join('')}`;
    void this.hasLog.then(() => this.command.end(script));
  }

  /** Waits for a cold launcher to hand over so many listeners, which it opened in the sandbox's own network. */
  async greet(count: number): Promise<LocalGuest> {
    const { child, log, channel, ended, kill } = this;
    const listener = new Listeners(count);
    const greeting = new Promise<void>((resolve) =>
      child.on('message', (_, each) => {
        listener.add(each as Listener);
        if (listener.isComplete) resolve();
      }),
    );
    const exitCode = await Promise.race([greeting, ended]);
    if (exitCode !== undefined) {
      listener.close();
      throw diagnose(this.bwrap, this.errors.trim() || `exit code ${exitCode}`);
    }
    // Node trusts whatever arrives over IPC, so it is closed before any of the guest's code runs.
    if (child.connected) child.disconnect();
    log.off('data', this.noteError).pause();
    const dismiss = (): void => {
      kill();
      this.noteExit(0);
    };
    return { log, channel, ended, kill, dismiss, listener, proc: await this.proc };
  }

  /** The group holds the sandbox's first process, and the kernel ends the others when that one dies. */
  readonly kill = (): void => {
    this.killed ||= this.isAlive;
    try {
      if (this.isAlive) process.kill(-Number(this.child.pid), 'SIGKILL');
    } catch (error) {
      if (!hasCode(error, 'ESRCH')) throw error;
    }
  };

  async stop(): Promise<void> {
    this.kill();
    this.channel.resume();
    await this.ended;
  }

  private async openLog(said: Socket): Promise<void> {
    this.command.write(BE_KILLED_FIRST + MAKE_PIPE);
    await Promise.race([new Promise((resolve) => said.on('data', resolve)), drained(said)]);
    try {
      openPipeOf(Number(this.child.pid))
        .on('error', () => this.log.end())
        .pipe(this.log);
    } catch (error) {
      this.log.end(`The sandbox's log could not be opened: ${messageOf(error)}`);
      this.kill();
    }
  }

  private readonly noteError = (text: Buffer | string): void => {
    this.errors = (this.errors + text.toString()).slice(-QUOTED_LENGTH);
  };
}
