import type { HttpResponse } from '../../platform/http/index.js';
import type { Answer } from '../call.js';
import { Spool } from './spool.js';

/** An answer that has come whole, and may still be on disk. */
export type Arrival = HttpResponse<Buffer | Spool>;

/** Where the large answers of one attempt queue. The journal takes them one at a time anyway. */
export class Line {
  private last: Promise<void> = Promise.resolve();

  /** Resolves when all who came earlier have left, with the function to leave by. */
  join(): Promise<() => void> {
    return new Promise((admit) => {
      this.last = this.last.then(() => new Promise((leave) => admit(leave)));
    });
  }
}

/**
 * Takes in the answers to one call. All calls read at the pace of their tools, but a large answer comes into memory
 * only when the one before it is journaled. So many at once cost no more than one, and a cancel waits for one at most.
 */
export class Intake {
  private readonly spools: Spool[] = [];
  private turn?: Promise<() => void>;
  private closed = false;

  constructor(private readonly line: Line) {}

  async receive(response: HttpResponse<AsyncIterable<Buffer>>): Promise<Arrival> {
    const spool = new Spool();
    this.spools.push(spool);
    await spool.fill(response.body);
    return { ...response, body: spool };
  }

  async load({ body, ...head }: Arrival, signal: AbortSignal): Promise<Answer> {
    return { ...head, body: body instanceof Spool ? await this.read(body, signal) : body };
  }

  async read(spool: Spool, signal: AbortSignal): Promise<Buffer> {
    try {
      if (spool.isLarge) {
        await (this.turn ??= this.line.join());
        signal.throwIfAborted();
      }
      return await spool.read();
    } finally {
      // An MCP server may answer a call that has been given up.
      if (this.closed) this.giveWay();
    }
  }

  /** Lets the next large answer in. */
  giveWay(): void {
    void this.turn?.then((leave) => leave());
    this.turn = undefined;
  }

  /** Once the call's result is journaled. */
  async close(): Promise<void> {
    this.closed = true;
    this.giveWay();
    await Promise.all(this.spools.map((spool) => spool.close()));
  }
}
