// A guest's log is a pipe, since /dev/stdout cannot be opened when it is a socket, which is all that Node gives a child.
import { execFileSync } from 'node:child_process';
import { constants, mkdtempSync, openSync, readSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** The most that Linux lets a pipe hold. */
const CAPACITY_BYTES = 1024 * 1024;

export class LogFifo {
  readonly writingEnd: number;
  readonly reader: Socket;
  private readonly readingEnd: number;

  constructor() {
    const folder = mkdtempSync(join(tmpdir(), 'pawl-log-'));
    const path = join(folder, 'log');
    // The guest may be another user, and no path leads anyone else to it.
    execFileSync('mkfifo', ['-m', '666', path], { stdio: 'ignore' });
    this.readingEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    this.writingEnd = openSync(path, constants.O_WRONLY);
    rmSync(folder, { recursive: true });
    this.reader = new Socket({ fd: this.readingEnd, writable: false });
  }

  /** Gives all that is unread, without waiting for its end, which a process that the guest left behind may hold off. */
  close(): Buffer {
    const { reader } = this;
    const buffered = (reader.unpipe().read() as Buffer | null) ?? Buffer.alloc(0);
    const rest = Buffer.allocUnsafe(CAPACITY_BYTES);
    let length = 0;
    try {
      if (!reader.destroyed) length = readSync(this.readingEnd, rest);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
    }
    reader.destroy();
    return Buffer.concat([buffered, rest.subarray(0, length)]);
  }
}
