import { EventEmitter } from 'node:events';
import { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { LOST, type Guest } from '../guest.js';
import { Kind, numberAt, type Frame } from './frames.js';
import { LOG, Multiplexer, type Wire } from './multiplexer.js';
import type { Stream } from './stream.js';

const KILLED = 137;
/** How long the relay has to send a killed guest's last words, before the driver ends it too. */
const GRACE_MS = 2000;
/** Twice what the gateway serves at once. */
const MAX_STREAMS = 2048;

/** The guest ended before it was ready for a launch. The message is what it printed, which may be nothing. */
export class StillbornError extends Error {}

/** The host's end of a channel. The relay shares a sandbox with the agent, so nothing that it sends is trusted. */
export class ChannelGuest implements Guest {
  readonly log: Stream;
  readonly channel = new Duplex({
    read: () => undefined,
    write: (bytes: Buffer, _encoding, done) => {
      this.multiplexer.sendMessages(bytes);
      done();
    },
  });
  readonly listener = Object.assign(new EventEmitter<{ connection: [Duplex] }>(), {
    close: (): void => void this.listener.removeAllListeners(),
  });
  readonly ended: Promise<number>;
  private readonly multiplexer: Multiplexer;
  private readonly ready: Promise<true>;
  private noteReady!: (isReady: true) => void;
  private readonly connections = new Set<Stream>();
  private readonly askers: ((isResting: boolean) => void)[] = [];
  private exitCode?: number;
  private grace?: NodeJS.Timeout;
  private isOver = false;

  /**
   * Resolves once the launcher at the other end is waiting for its launch. `tearDown` is called once, when the channel
   * is over for whatever reason, and has to end all that the guest left. `ended` waits for it.
   */
  static async open(
    wire: Wire,
    tearDown: () => Promise<void> | void,
    graceMs = GRACE_MS,
  ): Promise<ChannelGuest> {
    const guest = new ChannelGuest(wire, tearDown, graceMs);
    if (await Promise.race([guest.ready, guest.multiplexer.closed.then(() => false)])) return guest;
    const [printed] = await Promise.all([text(guest.log), guest.ended]);
    throw new StillbornError(printed.trim());
  }

  private constructor(
    wire: Wire,
    tearDown: () => Promise<void> | void,
    private readonly graceMs: number,
  ) {
    this.ready = new Promise((resolve) => (this.noteReady = resolve));
    this.multiplexer = new Multiplexer(wire, (frame) => this.take(frame));
    this.log = this.multiplexer.open(LOG, { allowHalfOpen: true });
    holdBackWhileUnread(wire);
    this.ended = this.seeOut(tearDown);
    // A guest that waits for its launch has nobody to tell yet.
    this.ended.catch(() => undefined);
  }

  get isAlive(): boolean {
    return !this.isOver && !this.grace;
  }

  /** Whatever the guest sent before it came to rest has arrived by the time of the answer. */
  isResting(): Promise<boolean> {
    if (this.isOver) return Promise.resolve(false);
    this.multiplexer.send(Kind.REST);
    return new Promise((resolve) => this.askers.push(resolve));
  }

  readonly kill = (): void => {
    if (!this.isAlive) return;
    this.multiplexer.send(Kind.KILL);
    this.grace = setTimeout(() => this.multiplexer.close(), this.graceMs);
    // It may live on until the relay has heard, and must not act meanwhile.
    for (const connection of this.connections) connection.abandon();
  };

  /** The end of its log may still be with the relay, so there is no quicker way. */
  readonly dismiss = this.kill;

  private async seeOut(tearDown: () => Promise<void> | void): Promise<number> {
    const breach = await this.multiplexer.closed;
    this.isOver = true;
    clearTimeout(this.grace);
    for (const answer of this.askers.splice(0)) answer(false);
    this.channel.push(null);
    await tearDown();
    await finished(this.log, { writable: false }).catch(() => undefined);
    return this.exitCode ?? (this.grace || breach ? KILLED : LOST);
  }

  private take({ kind, id, payload }: Frame): void {
    switch (kind) {
      case Kind.READY:
        return this.noteReady(true);
      case Kind.MESSAGES:
        if (this.channel.readableLength > this.channel.readableHighWaterMark)
          throw new Error('A guest spoke at length before its launch.');
        return void this.channel.push(payload);
      case Kind.OPEN:
        return this.accept(id, { remotePort: numberAt(payload, 0), localPort: numberAt(payload, 1) });
      case Kind.REST:
        return this.askers.shift()?.(numberAt(payload) === 1);
      case Kind.EXIT:
        this.exitCode = numberAt(payload);
        return this.multiplexer.close();
      default:
        throw new Error(`A frame is of the unknown kind ${kind}.`);
    }
  }

  private accept(id: number, ports: { remotePort: number; localPort: number }): void {
    if (this.grace) return;
    if (this.multiplexer.streamCount >= MAX_STREAMS || this.listener.listenerCount('connection') === 0)
      return this.multiplexer.send(Kind.CLOSE, undefined, id);
    const connection = Object.assign(this.multiplexer.open(id, { allowHalfOpen: false }), ports);
    this.connections.add(connection.once('close', () => this.connections.delete(connection)));
    this.listener.emit('connection', connection);
  }
}

/** A relay that reads nothing is not listened to, so that it cannot make answers pile up here. It never waits in turn. */
function holdBackWhileUnread({ readable, writable }: Wire): void {
  readable.on('data', () => writable.writableNeedDrain && !writable.destroyed && readable.pause());
  for (const event of ['drain', 'close']) writable.on(event, () => readable.resume());
}
