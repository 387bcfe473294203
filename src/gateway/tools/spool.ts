import { createHash, randomUUID } from 'node:crypto';
import { open, unlink, type FileHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MIB } from '../../platform/index.js';

/** How much of a body is kept in memory before it is written out. */
const HELD_BYTES = 512 * 1024;
/** A full disk must not cost an answer, so this much stays in memory when it cannot be written out. */
const MAX_HELD_BYTES = 64 * MIB;

/** Some of a spool's bytes, which are read only when they are wanted. */
export interface Stretch extends AsyncIterable<Buffer> {
  length: number;
}

/** A body on its way. A large one goes to a file that has no name, so that nothing of it outlives the process. */
export class Spool implements Stretch {
  length = 0;
  private readonly hash = createHash('sha256');
  private file?: FileHandle;
  private writtenBytes = 0;
  private held: Buffer[] = [];
  private diskFault?: unknown;

  get isLarge(): boolean {
    return this.length > HELD_BYTES;
  }

  /** The SHA-256 of what it holds so far. */
  get digest(): string {
    return this.hash.copy().digest('hex');
  }

  async fill(body: AsyncIterable<Buffer> | Buffer[]): Promise<void> {
    for await (const chunk of body) {
      this.held.push(chunk);
      this.hash.update(chunk);
      this.length += chunk.length;
      const heldBytes = this.length - this.writtenBytes;
      if (heldBytes > HELD_BYTES && !this.diskFault)
        await this.writeOut().catch((error: unknown) => (this.diskFault = error));
      else if (heldBytes > MAX_HELD_BYTES)
        throw new Error('A body cannot be kept on disk.', { cause: this.diskFault });
    }
  }

  /** It may still be filling. */
  async read(start = 0, end = this.length): Promise<Buffer> {
    const { file, writtenBytes, held } = this;
    const part = Buffer.allocUnsafe(end - start);
    let from = writtenBytes;
    for (const chunk of held) {
      if (from < end && from + chunk.length > start)
        chunk.copy(part, Math.max(0, from - start), Math.max(0, start - from));
      from += chunk.length;
    }
    if (from < end) throw new Error('A body was read after it was given up.');
    for (let at = start; file && at < Math.min(end, writtenBytes);) {
      const { bytesRead } = await file.read(part, at - start, Math.min(end, writtenBytes) - at, at);
      if (bytesRead === 0) throw new Error('The file that held a body was cut.');
      at += bytesRead;
    }
    return part;
  }

  subarray(start = 0, end = this.length): Stretch {
    return { length: end - start, [Symbol.asyncIterator]: () => this.chunks(start, end) };
  }

  [Symbol.asyncIterator](): AsyncIterator<Buffer> {
    return this.chunks(0, this.length);
  }

  async close(): Promise<void> {
    this.held = [];
    await this.file?.close().catch(() => undefined);
  }

  private async *chunks(start: number, end: number): AsyncGenerator<Buffer> {
    for (let at = start; at < end; at += HELD_BYTES)
      yield await this.read(at, Math.min(end, at + HELD_BYTES));
  }

  private async writeOut(): Promise<void> {
    if (!this.file) {
      const path = join(tmpdir(), `pawl-body-${randomUUID()}`);
      this.file = await open(path, 'wx+', 0o600);
      await unlink(path);
    }
    const { bytesWritten } = await this.file.writev(this.held, this.writtenBytes);
    if (this.writtenBytes + bytesWritten < this.length) throw new Error('The disk is full.');
    this.writtenBytes = this.length;
    this.held = [];
  }
}
