import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Server, Socket } from 'node:net';
import { constants } from 'node:os';
import { hasCode } from '../../platform/index.js';
import { closed, type Guest } from '../guest.js';
import { SandboxUnavailableError } from '../sandbox.js';

type Streams = [null, log: Socket, errors: Socket, channel: Socket, ipc: null, info: Socket];

const QUOTED_LENGTH = 2000;

/** One bubblewrap process, and everything in it. */
export class BubblewrapProcess {
  readonly log: Socket;
  readonly channel: Socket;
  /** The exit code, once the last process has let go of the sandbox's streams. */
  readonly ended: Promise<number>;
  /** The sandbox's own /proc. */
  readonly proc: Promise<string>;
  /** The end of what was written to stderr, which is why a sandbox could not be made. */
  errors = '';

  constructor(readonly child: ChildProcess) {
    const [, log, errors, channel, , info] = child.stdio as unknown as Streams;
    this.log = log;
    this.channel = channel;
    errors.on(
      'data',
      (chunk: Buffer) => (this.errors = (this.errors + chunk.toString()).slice(-QUOTED_LENGTH)),
    );
    let described = '';
    info.on('data', (chunk: Buffer) => (described += chunk.toString()));
    this.proc = closed(info).then(() => `/proc/${/"child-pid": (\d+)/.exec(described)?.[1]}/root/proc`);
    const exited = once(child, 'exit') as Promise<[number | null, NodeJS.Signals]>;
    this.ended = Promise.all([exited, closed(log), closed(channel), closed(errors)]).then(
      ([[code, signal]]) => code ?? 128 + constants.signals[signal],
    );
  }

  /** Waits for a cold launcher to hand over the listener that it opened in the sandbox's own network. */
  async greet(): Promise<Guest> {
    const { child, log, channel, ended, kill } = this;
    const first = await Promise.race([once(child, 'message') as Promise<[unknown, Server]>, ended]);
    if (typeof first === 'number') {
      throw new SandboxUnavailableError(
        `No sandbox could be made: ${this.errors.trim() || `exit code ${first}`}. ` +
          'Pawl needs bubblewrap 0.7 or later, util-linux, and leave to create user namespaces.',
      );
    }
    // Node trusts whatever arrives over IPC, so it is closed before any of the guest's code runs.
    if (child.connected) child.disconnect();
    return { log, channel, ended, kill, listener: first[1], proc: await this.proc };
  }

  /** The group holds the sandbox's first process, and the kernel ends the others when that one dies. */
  readonly kill = (): void => {
    const { pid, exitCode, signalCode } = this.child;
    if (pid === undefined || exitCode !== null || signalCode !== null) return;
    try {
      process.kill(-pid, 'SIGKILL');
    } catch (error) {
      if (!hasCode(error, 'ESRCH')) throw error;
    }
  };
}
