import { StringDecoder } from 'node:string_decoder';

const FLUSH_MS = 25;
const TAIL_SHARE = 8;

/**
 * Batches a program's output for storage, in order. Past the limit it keeps the head and the tail,
 * with a marker of what was dropped between them.
 */
export class LogBuffer {
  private readonly decoder = new StringDecoder();
  private readonly maxTailBytes: number;
  private readonly tail: Buffer[] = [];
  private headRoom: number;
  private tailBytes = 0;
  private droppedBytes = 0;
  private unstored = '';
  private timer?: NodeJS.Timeout;
  private storing: Promise<void> = Promise.resolve();
  private closed = false;

  constructor(
    maxBytes: number,
    private readonly store: (text: string) => Promise<void>,
  ) {
    this.maxTailBytes = Math.floor(maxBytes / TAIL_SHARE);
    this.headRoom = maxBytes - this.maxTailBytes;
  }

  readonly write = (output: Buffer | string): void => {
    const chunk = typeof output === 'string' ? Buffer.from(output) : output;
    const head = chunk.subarray(0, this.headRoom);
    if (head.length > 0) {
      this.headRoom -= head.length;
      this.unstored += this.decoder.write(head);
      this.flushSoon();
    }
    if (head.length < chunk.length) this.keepAsTail(chunk.subarray(head.length));
  };

  /** Returns what is not stored yet, for the caller to write together with the result. */
  async close(): Promise<string> {
    this.closed = true;
    clearTimeout(this.timer);
    await this.storing;
    const tail = Buffer.concat(this.tail);
    const excess = Math.max(0, tail.length - this.maxTailBytes);
    const dropped = this.droppedBytes + excess;
    const marker =
      dropped > 0 ? `${this.decoder.end()}\n[pawl: ${dropped} bytes dropped over the log limit]\n` : '';
    return this.unstored + marker + this.decoder.end(tail.subarray(excess));
  }

  private keepAsTail(chunk: Buffer): void {
    this.tail.push(chunk);
    this.tailBytes += chunk.length;
    if (this.tailBytes < 2 * this.maxTailBytes) return;
    const kept = Buffer.concat(this.tail.splice(0)).subarray(this.tailBytes - this.maxTailBytes);
    this.droppedBytes += this.tailBytes - kept.length;
    this.tailBytes = kept.length;
    this.tail.push(kept);
  }

  private flushSoon(): void {
    if (!this.closed) this.timer ??= setTimeout(() => void (this.storing = this.flush()), FLUSH_MS);
  }

  private async flush(): Promise<void> {
    const text = this.unstored;
    try {
      await this.store(text);
      this.unstored = this.unstored.slice(text.length);
    } catch {
      // The text stays unstored, so the next flush or the result carries it.
    }
    this.timer = undefined;
    if (this.unstored) this.flushSoon();
  }
}
