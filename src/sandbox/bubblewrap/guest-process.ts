import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Server, Socket } from 'node:net';
import { constants } from 'node:os';
import { text } from 'node:stream/consumers';
import { hasCode } from '../../platform/index.js';
import { GuestReport } from '../guest-report.js';
import {
  SandboxUnavailableError,
  type Launch,
  type Outcome,
  type PreparedSandbox,
  type Resources,
} from '../sandbox.js';

type Streams = [null, log: Socket, setupErrors: Socket, channel: Socket];

const closed = (socket: Socket): Promise<void> =>
  new Promise((resolve) => socket.once('close', () => resolve()));

/** One bubblewrap process, from its launcher's greeting to the end of everything in it. */
export class GuestProcess implements PreparedSandbox {
  private readonly log: Socket;
  private readonly channel: Socket;
  private readonly connections = new Set<Socket>();
  private readonly setupErrors: Promise<string>;
  /** The exit code, once the last process has let go of the sandbox's streams. */
  private readonly ended: Promise<number>;
  private listener?: Server;

  private constructor(
    private readonly child: ChildProcess,
    private readonly resources: Resources,
  ) {
    const [, log, setupErrors, channel] = child.stdio as unknown as Streams;
    this.log = log;
    // A guest may exit without reading its channel. Its exit code tells the story.
    this.channel = channel.on('error', () => undefined);
    this.setupErrors = text(setupErrors);
    const exited = once(child, 'exit') as Promise<[number | null, NodeJS.Signals]>;
    this.ended = Promise.all([exited, closed(log), closed(channel)])
      .then(([[code, signal]]) => code ?? 128 + constants.signals[signal])
      .finally(() => this.hangUp());
  }

  /** Waits for the launcher to hand over the listener that it opened in the sandbox's own network. */
  static async greet(child: ChildProcess, resources: Resources): Promise<GuestProcess> {
    await once(child, 'spawn');
    const guest = new GuestProcess(child, resources);
    const greeting = once(child, 'message') as Promise<[unknown, Server]>;
    const first = await Promise.race([greeting, guest.ended]);
    if (typeof first === 'number') {
      throw new SandboxUnavailableError(
        `No sandbox could be made: ${(await guest.setupErrors).trim() || `exit code ${first}`}. ` +
          'Pawl needs bubblewrap 0.7 or later, util-linux, and leave to create user namespaces.',
      );
    }
    // Node trusts whatever arrives over IPC, so it is closed before any of the guest's code runs.
    if (child.connected) child.disconnect();
    guest.listener = first[1];
    return guest;
  }

  async start(launch: Launch): Promise<Outcome> {
    const { entry, args = [], params, signal, maxOutputBytes } = launch;
    const report = new GuestReport(launch, this.resources, this.kill);
    this.log.on('data', (chunk: Buffer) => {
      report.readLog(chunk);
      launch.onLog(chunk);
    });
    this.channel.on('data', (chunk: Buffer) => report.readChannel(chunk));
    this.listener?.on('connection', (socket) => this.accept(socket, launch));

    const deadline = setTimeout(() => report.timeOut(), launch.timeoutMs);
    signal?.addEventListener('abort', this.kill);
    if (signal?.aborted) this.kill();
    else this.channel.write(`${JSON.stringify({ entry, args, params, maxOutputBytes })}\n`);
    try {
      const exitCode = await this.ended;
      signal?.throwIfAborted();
      return report.outcome(exitCode);
    } finally {
      clearTimeout(deadline);
      signal?.removeEventListener('abort', this.kill);
    }
  }

  async discard(): Promise<void> {
    this.kill();
    await this.ended;
  }

  private accept(socket: Socket, { onConnection }: Launch): void {
    if (!onConnection) return void socket.destroy();
    this.connections.add(socket.once('close', () => this.connections.delete(socket)));
    onConnection(socket);
  }

  /** The group holds the sandbox's first process, and the kernel ends the others when that one dies. */
  private readonly kill = (): void => {
    this.hangUp();
    const { pid, exitCode, signalCode } = this.child;
    if (pid === undefined || exitCode !== null || signalCode !== null) return;
    try {
      process.kill(-pid, 'SIGKILL');
    } catch (error) {
      if (!hasCode(error, 'ESRCH')) throw error;
    }
  };

  private hangUp(): void {
    this.listener?.close();
    for (const socket of this.connections) socket.destroy();
  }
}
