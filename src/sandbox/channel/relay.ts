import { spawn, type ChildProcess } from 'node:child_process';
import { createSocket, type Socket as Datagrams } from 'node:dgram';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { constants } from 'node:os';
import { Transform } from 'node:stream';
import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises';
import type { Address } from './addresses.js';
import { Kind, numbers, type Frame } from './frames.js';
import { LogFifo } from './log-fifo.js';
import { LOG, Multiplexer, type Wire } from './multiplexer.js';
import { serveNames } from './names.js';
import { isProcessResting } from './resting.js';
import type { Stream } from './stream.js';

const NOT_STARTED = 127;
const STDERR = 2;

/** How the relay starts a launcher. That writes an empty line to its descriptor 3, and then reads its launch there. */
export interface Launcher {
  command: string[];
  folder: string;
  /** All that it gets. */
  variables: Record<string, string | undefined>;
  /** Whom it runs as, if the relay is root. */
  user?: { uid: number; gid: number };
  /** It reads the relay's stdin and prints to its stderr, as a debugger needs, and so the channel carries no log. */
  onTerminal?: boolean;
  /** For a kernel that takes a moment to show that a thread has been woken: rest counts only if it lasts so long. */
  wakingMs?: number;
}

/**
 * The guest's end of a channel, for an agent in either language. It runs beside the agent, and carries what that does
 * with its log, its descriptor 3 and its loopback. It needs Node and a POSIX system, and names no path.
 */
export class Relay {
  private readonly multiplexer: Multiplexer;
  private readonly log: Stream;
  private readonly listeners: (Server | Datagrams)[] = [];
  private readonly sockets = new Set<Socket>();
  private lastId = LOG;
  private lastAnswered?: Socket;
  private guest?: { child: ChildProcess; messages: Socket; launcher: Launcher };
  private isKilled = false;
  private looking = Promise.resolve();

  constructor(wire: Wire) {
    this.multiplexer = new Multiplexer(wire, (frame) => this.take(frame));
    this.log = this.multiplexer.open(LOG, { allowHalfOpen: true }).resume();
    void this.multiplexer.closed.then(() => this.kill());
  }

  /** Gives the port, which the system chooses if the address has 0. */
  async listen([protocol, host, port]: Address): Promise<number> {
    const listener =
      protocol === 'tcp'
        ? createServer({ allowHalfOpen: true }, (socket) => this.carry(socket)).listen({ host, port })
        : serveNames(createSocket('udp4')).bind({ address: host, port });
    this.listeners.push(listener);
    await once(listener, 'listening');
    return (listener.address() as AddressInfo).port;
  }

  /** Carries one of the guest's connections to the gateway. */
  carry(socket: Socket): void {
    const id = ++this.lastId;
    this.multiplexer.send(Kind.OPEN, numbers(socket.remotePort ?? 0, socket.localPort ?? 0), id);
    const stream = this.multiplexer.open(id, { allowHalfOpen: true });
    const held = new Transform({
      transform: (chunk, _, done) => void afterPoll().then(() => done(null, chunk)),
    });
    this.sockets.add(socket.setNoDelay());
    socket.pipe(held).pipe(stream).pipe(socket);
    stream.on('data', () => (this.lastAnswered = socket)).on('close', () => socket.destroySoon());
    socket
      .on('error', () => undefined)
      .on('close', () => {
        this.sockets.delete(socket);
        held.end();
        stream.resume();
      });
  }

  /** Resolves with the exit code, once all that the guest left has been sent, or the host has gone. */
  async run(launcher: Launcher): Promise<number> {
    const fifo = launcher.onTerminal ? null : new LogFifo();
    fifo?.reader.pipe(this.log, { end: false });
    const exitCode = await this.start(launcher, fifo).catch((error: Error) => {
      this.log.write(`${error.message}\n`);
      return NOT_STARTED;
    });
    this.kill();
    await afterPoll();
    const logged = new Promise((resolve) => this.log.write(fifo?.close() ?? '', resolve));
    await Promise.race([logged, this.multiplexer.closed]);
    this.multiplexer.send(Kind.EXIT, numbers(exitCode));
    this.multiplexer.close();
    for (const listener of this.listeners) listener.close();
    for (const socket of [...this.sockets, this.guest?.messages]) socket?.destroy();
    return exitCode;
  }

  private async start(launcher: Launcher, fifo: LogFifo | null): Promise<number> {
    const [program = '', ...args] = launcher.command;
    const output = fifo?.writingEnd ?? STDERR;
    const child = spawn(program, args, {
      cwd: launcher.folder,
      env: launcher.variables,
      ...launcher.user,
      stdio: [fifo ? 'ignore' : 'inherit', output, output, 'pipe'],
      // In a group of its own, it could not read from a terminal.
      detached: fifo !== null,
    });
    if (fifo) closeSync(fifo.writingEnd);
    const messages = (child.stdio[3] as Socket).on('error', () => undefined);
    messages.once('data', (first: Buffer) => {
      this.multiplexer.send(Kind.READY);
      this.multiplexer.sendMessages(first.subarray(1));
      messages.on('data', (bytes: Buffer) => this.multiplexer.sendMessages(bytes));
    });
    this.guest = { child, messages, launcher };
    if (this.isKilled) this.kill();
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    return code ?? 128 + constants.signals[signal];
  }

  private take({ kind, payload }: Frame): void {
    if (kind === Kind.MESSAGES) this.guest?.messages.write(payload);
    else if (kind === Kind.KILL) this.kill();
    else if (kind === Kind.REST) this.looking = this.looking.then(() => this.tellOfRest());
  }

  private async tellOfRest(): Promise<void> {
    const { child, launcher } = this.guest ?? {};
    const look = (): boolean => !this.lastAnswered?.writableLength && isProcessResting(child?.pid ?? 0);
    await nextTurn();
    const isResting = look() && (!launcher?.wakingMs || (await delay(launcher.wakingMs).then(look)));
    // One poll reads what it sent before it came to rest, and that is held back for another.
    await afterPoll();
    await afterPoll();
    this.multiplexer.send(Kind.REST, numbers(Number(isResting)));
  }

  private kill(): void {
    this.isKilled = true;
    const { child, launcher } = this.guest ?? {};
    if (!child?.pid) return;
    if (launcher?.onTerminal) return void child.kill('SIGKILL');
    try {
      process.kill(-child.pid, 'SIGKILL');
    } catch {
      // Nothing is left of its group.
    }
  }
}

/** By then, whatever the guest has written to its descriptor 3 so far has been read, and sent on. */
async function afterPoll(): Promise<void> {
  await nextTurn();
  await nextTurn();
}
