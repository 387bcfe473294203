import { Duplex } from 'node:stream';
import { Kind, MAX_PAYLOAD_BYTES, numberAt, numbers, type Frame } from './frames.js';

/** How much may be on its way, or unread, in each direction. A slow reader thus holds up no other stream. */
const WINDOW = 512 * 1024;
/** A frame counts for more than its bytes, since it takes more than that to keep. */
const costOf = (bytes: number): number => bytes + 512;

/** The log, or one connection, as either end of a channel holds it. */
export class Stream extends Duplex {
  private room = WINDOW;
  private owed = 0;
  private unsent?: { bytes: Buffer; done: () => void };
  private hasHeardEnd = false;
  private isAbandoned = false;

  constructor(
    private readonly send: (kind: Kind, payload?: Buffer) => void,
    allowHalfOpen: boolean,
  ) {
    super({ allowHalfOpen });
  }

  /** Throws if the other end breaks the rules. */
  receive({ kind, payload }: Frame): void {
    if (this.isAbandoned) return;
    if (kind === Kind.CREDIT) {
      this.room = Math.min(WINDOW, this.room + numberAt(payload));
      this.sendMore();
    } else if (kind === Kind.CLOSE) this.abandon();
    else if (this.hasHeardEnd) throw new Error('A stream went on after its end.');
    else if (kind === Kind.END) this.hearEnd();
    else {
      if (this.owed >= WINDOW) throw new Error('A stream was sent more than it had room for.');
      this.owed += costOf(payload.length);
      if (this.push(payload)) this._read();
    }
  }

  /** The other end has gone. What it sent can still be read, and what is written is dropped. */
  abandon(): void {
    this.isAbandoned = true;
    this.hearEnd();
    this.sendMore();
    if (this.readableEnded) this.destroy();
    else this.once('end', () => this.destroy());
  }

  override _read(): void {
    if (this.owed < WINDOW / 4) return;
    const { owed } = this;
    this.owed = 0;
    this.send(Kind.CREDIT, numbers(owed));
  }

  override _write(bytes: Buffer, _encoding: string, done: () => void): void {
    this.unsent = { bytes, done };
    this.sendMore();
  }

  /** An answer's head and body then reach the guest together, as they would over a socket. */
  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    this._write(Buffer.concat(chunks.map(({ chunk }) => chunk)), 'buffer', done);
  }

  override _final(done: () => void): void {
    this.send(Kind.END);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    if (!this.isAbandoned) this.send(Kind.CLOSE);
    done(error);
  }

  private hearEnd(): void {
    if (!this.hasHeardEnd) this.push(null);
    this.hasHeardEnd = true;
  }

  private sendMore(): void {
    const { unsent } = this;
    if (!unsent) return;
    while (unsent.bytes.length > 0 && !this.isAbandoned) {
      if (this.room <= 0) return;
      const part = unsent.bytes.subarray(0, MAX_PAYLOAD_BYTES);
      unsent.bytes = unsent.bytes.subarray(part.length);
      this.room -= costOf(part.length);
      this.send(Kind.DATA, part);
    }
    this.unsent = undefined;
    unsent.done();
  }
}
