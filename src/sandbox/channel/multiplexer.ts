// HTTP/2 would do most of this, but it reorders its streams. Here what was sent first arrives first: a guest's tape
// ahead of the request that holds its values, and a notice ahead of the answer that it is about.
import type { Readable, Writable } from 'node:stream';
import { encode, FrameReader, Kind, MAX_PAYLOAD_BYTES, type Frame } from './frames.js';
import { Stream } from './stream.js';

/** One two-way stream of bytes, such as a process's stdout and stdin. A socket is both. */
export interface Wire {
  readable: Readable;
  writable: Writable;
}

/** The stream that is open from the start. Connections are numbered after it. */
export const LOG = 1;

const OF_A_STREAM: readonly number[] = [Kind.DATA, Kind.END, Kind.CLOSE, Kind.CREDIT];
const NOTHING = Buffer.alloc(0);

/** Many streams over one wire. Both ends of a channel have one. */
export class Multiplexer {
  /** Resolves when the wire has ended, or has been closed. It gives the error, if the other end broke the rules. */
  readonly closed: Promise<unknown>;
  private readonly streams = new Map<number, Stream>();
  private isClosed = false;
  private noteClosed!: (breach: unknown) => void;

  /** `onFrame` gets those that belong to no open stream, and throws to refuse one. */
  constructor(
    private readonly wire: Wire,
    private readonly onFrame: (frame: Frame) => void,
  ) {
    this.closed = new Promise((resolve) => (this.noteClosed = resolve));
    const reader = new FrameReader();
    wire.readable.on('data', (chunk: Buffer) => {
      try {
        if (!this.isClosed) for (const frame of reader.read(chunk)) this.route(frame);
      } catch (error) {
        this.close(error);
      }
    });
    for (const event of ['end', 'close', 'error']) wire.readable.on(event, () => this.close());
    // The other end may have gone with its last frames still to be read.
    wire.writable.on('error', () => undefined);
  }

  get streamCount(): number {
    return this.streams.size;
  }

  open(id: number, { allowHalfOpen }: { allowHalfOpen: boolean }): Stream {
    if (this.streams.has(id)) throw new Error(`Stream ${id} was opened twice.`);
    const stream = new Stream((kind, payload) => this.send(kind, payload, id), allowHalfOpen);
    this.streams.set(id, stream);
    return stream.once('close', () => this.streams.delete(id));
  }

  send(kind: Kind, payload: Buffer = NOTHING, id = 0): void {
    const { writable } = this.wire;
    if (this.isClosed || !writable.writable) return;
    // The frames of one tick leave in one write.
    if (!writable.writableCorked) {
      writable.cork();
      process.nextTick(() => writable.uncork());
    }
    writable.write(encode({ kind, id, payload }));
  }

  /** They have no window, so that they never fall behind a connection. Their reader has to take them as they come. */
  sendMessages(bytes: Buffer): void {
    for (let at = 0; at < bytes.length; at += MAX_PAYLOAD_BYTES)
      this.send(Kind.MESSAGES, bytes.subarray(at, at + MAX_PAYLOAD_BYTES));
  }

  close(breach?: unknown): void {
    if (this.isClosed) return;
    this.isClosed = true;
    for (const stream of this.streams.values()) stream.abandon();
    this.noteClosed(breach);
  }

  private route(frame: Frame): void {
    if (this.isClosed) return;
    if (OF_A_STREAM.includes(frame.kind)) this.streams.get(frame.id)?.receive(frame);
    else this.onFrame(frame);
  }
}
