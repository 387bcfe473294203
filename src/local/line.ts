import { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';

const PING_MS = 15_000;
/** The command line answers even while a debugger holds the agent, so this much silence is a lost connection. */
const MAX_SILENT_PINGS = 4;

/**
 * Either end of the WebSocket between an author's machine and the server. A text frame is a JSON message. A binary one
 * belongs to the channel whose number it begins with, and is empty at that channel's end. Each attempt has a channel.
 */
export class Line<Heard, Said> {
  /** Fires when the connection has ended, for whatever reason. */
  readonly closed: AbortSignal;
  private readonly channels = new Map<number, Duplex>();

  constructor(
    private readonly socket: WebSocket,
    onMessage: (message: Heard) => void,
  ) {
    const closing = new AbortController();
    this.closed = closing.signal;
    let silentPings = 0;
    const pings = setInterval(
      () => (++silentPings > MAX_SILENT_PINGS ? socket.terminate() : socket.ping()),
      PING_MS,
    );
    socket
      .on('pong', () => (silentPings = 0))
      .on('error', () => socket.terminate())
      .on('message', (frame: Buffer, isBinary) => {
        try {
          if (isBinary)
            this.channels.get(frame.readUInt32BE())?.push(frame.length > 4 ? frame.subarray(4) : null);
          else onMessage(JSON.parse(frame.toString()) as Heard);
        } catch {
          socket.terminate();
        }
      })
      .once('close', () => {
        clearInterval(pings);
        closing.abort(new Error('The connection has ended.'));
        for (const channel of this.channels.values()) channel.destroy();
      });
  }

  say(message: Said): void {
    this.socket.send(JSON.stringify(message));
  }

  channel(number: number): Duplex {
    const head = Buffer.alloc(4);
    head.writeUInt32BE(number);
    const channel = new Duplex({
      allowHalfOpen: false,
      read: () => undefined,
      write: (chunk: Buffer, _, done) =>
        chunk.length > 0 ? this.socket.send(Buffer.concat([head, chunk]), () => done()) : done(),
      final: (done) => this.socket.send(head, () => done()),
      destroy: (error, done) => {
        this.channels.delete(number);
        if (!channel.writableFinished) this.socket.send(head, () => undefined);
        done(error);
      },
    });
    this.channels.set(number, channel);
    return this.closed.aborted ? channel.destroy() : channel;
  }

  close(): void {
    this.socket.close();
  }
}
