import type { ServerResponse } from 'node:http';
import type { HttpHeaders } from '../../platform/http/index.js';
import type { Answer } from '../call.js';
import type { Stretch } from '../tools/spool.js';
import { reply } from './replies.js';

/** Writes one answer at the guest's own pace. What it has not read yet waits on disk. */
export class Outflow {
  private queuedBytes = 0;
  private written = Promise.resolve();

  constructor(
    private readonly response: ServerResponse,
    private readonly adapt: (headers: HttpHeaders) => HttpHeaders,
  ) {}

  readonly relay = (headers: HttpHeaders, part: Buffer | Stretch, status = 200): void => {
    if (!this.response.headersSent) this.response.writeHead(status, this.adapt(headers)).flushHeaders();
    this.queue(part);
  };

  async end({ status, headers, body, large }: Answer): Promise<void> {
    const { response } = this;
    if (!response.headersSent) {
      if (!large) return reply(response, { status, headers: this.adapt(headers), body });
      response.writeHead(status, { ...this.adapt(headers), 'content-length': large.length });
    }
    this.queue((large ?? body).subarray(this.queuedBytes));
    await this.written;
    response.end();
  }

  /** Closes the connection in mid-answer, so that no client takes the start for the whole. */
  async breakOff(): Promise<void> {
    await this.written;
    this.response.write('', () => this.response.socket?.end());
  }

  private queue(part: Buffer | Stretch): void {
    this.queuedBytes += part.length;
    this.written = this.written.then(() => this.write(part)).catch(() => void this.response.destroy());
  }

  private async write(part: Buffer | Stretch): Promise<void> {
    const { response } = this;
    for await (const chunk of Buffer.isBuffer(part) ? [part] : part) {
      if (response.closed || response.destroyed) return;
      if (response.write(chunk)) continue;
      await new Promise<void>((resolve) => {
        const go = (): void => (response.off('drain', go).off('close', go), resolve());
        response.on('drain', go).on('close', go);
      });
    }
  }
}
