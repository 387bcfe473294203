import { randomUUID } from 'node:crypto';
import { open, unlink, type FileHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** How much of a body is kept in memory before it is written out. */
const HELD_BYTES = 512 * 1024;

/** A body on its way in. A large one goes to a file that has no name, so that nothing of it outlives the process. */
export class Spool {
  size = 0;
  private file?: FileHandle;
  private writtenBytes = 0;
  private held: Buffer[] = [];
  private diskFailed = false;

  get isLarge(): boolean {
    return this.size > HELD_BYTES;
  }

  async fill(body: AsyncIterable<Buffer> | Buffer[]): Promise<void> {
    for await (const chunk of body) {
      this.held.push(chunk);
      this.size += chunk.length;
      if (this.size - this.writtenBytes <= HELD_BYTES || this.diskFailed) continue;
      // A full disk must not cost an answer: the rest stays in memory.
      await this.writeOut().catch(() => (this.diskFailed = true));
    }
  }

  async read(): Promise<Buffer> {
    const whole = Buffer.allocUnsafe(this.size);
    let at = 0;
    while (this.file && at < this.writtenBytes) {
      const { bytesRead } = await this.file.read(whole, at, this.writtenBytes - at, at);
      if (bytesRead === 0) throw new Error('The file that held an answer was cut.');
      at += bytesRead;
    }
    for (const chunk of this.held) at += chunk.copy(whole, at);
    return whole;
  }

  async close(): Promise<void> {
    this.held = [];
    await this.file?.close().catch(() => undefined);
  }

  private async writeOut(): Promise<void> {
    if (!this.file) {
      const path = join(tmpdir(), `pawl-answer-${randomUUID()}`);
      this.file = await open(path, 'wx+', 0o600);
      await unlink(path);
    }
    const { bytesWritten } = await this.file.writev(this.held, this.writtenBytes);
    if (this.writtenBytes + bytesWritten < this.size) throw new Error('The disk is full.');
    this.writtenBytes = this.size;
    this.held = [];
  }
}
