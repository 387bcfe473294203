import type { IncomingMessage } from 'node:http';
import { MIB } from '../../platform/index.js';
import type { RefusedRequest } from '../call.js';
import { isDenseBody, TOO_DENSE } from '../density.js';
import type { Content } from '../requests/message.js';
import { Spool } from '../tools/spool.js';

/** How many requests of the largest size a guest may have waiting in the server's memory, and on its disk. */
const MAX_FULL_REQUESTS = 8;

export interface BodyLimits {
  /** Of a body in memory. */
  maxBytes: number;
  /** Of one that goes to or comes from a tool by way of the disk. */
  maxTransferBytes: number;
}

/** What all the requests of one guest hold. */
export interface Room extends BodyLimits {
  memoryBytes: number;
  diskBytes: number;
}

/** The bodies of one request and of its answer, which are held until it is over. */
export class Bodies {
  private readonly spools: Spool[] = [];
  private readonly held = { memoryBytes: 0, diskBytes: 0 };

  constructor(readonly room: Room) {}

  readonly newSpool = (): Spool => {
    const spool = new Spool();
    this.spools.push(spool);
    return spool;
  };

  /** Null when it is too large. It is read to its end all the same, so that its sender gets to hear why. */
  async read(request: IncomingMessage, mayUseDisk: boolean): Promise<Content | null> {
    const { maxBytes, maxTransferBytes } = this.room;
    const announced = Number(request.headers['content-length'] ?? 0);
    const chunks: Buffer[] = [];
    let spool: Spool | undefined;
    let [length, fits] = [0, true];
    for await (const chunk of request as AsyncIterable<Buffer>) {
      length += chunk.length;
      const known = Math.max(length, announced);
      const onDisk = mayUseDisk && known > maxBytes;
      const [place, limit] = onDisk
        ? (['diskBytes', maxTransferBytes] as const)
        : (['memoryBytes', maxBytes] as const);
      fits &&= known <= limit && this.room[place] < limit * MAX_FULL_REQUESTS;
      if (!fits) continue;
      chunks.push(chunk);
      this.count(place, chunk.length);
      if (!onDisk) continue;
      await (spool ??= this.newSpool()).fill(chunks.splice(0));
      this.count('memoryBytes', -this.held.memoryBytes);
    }
    if (!fits || spool) return fits ? (spool ?? null) : null;
    const body = Buffer.concat(chunks);
    return isDenseBody(body, request.headers['content-type']) ? null : body;
  }

  /** For a body that `read` has not taken. */
  refusal(name: string, mayUseDisk: boolean): RefusedRequest {
    const limit = mayUseDisk
      ? `${this.room.maxTransferBytes / MIB} MiB (PAWL_MAX_TRANSFER_MIB)`
      : `${this.room.maxBytes / MIB} MiB (PAWL_MAX_CALL_MIB)`;
    const small = `Bodies of up to ${this.room.maxBytes / MIB} MiB (PAWL_MAX_CALL_MIB) have a limit of their own, by the same rule. `;
    const fault = `A call can send ${limit}, and calls in parallel ${MAX_FULL_REQUESTS} times that. ${mayUseDisk ? small : ''}It cannot have ${TOO_DENSE}.`;
    return { kind: 'refused', code: 'LIMIT_EXCEEDED', name, args: {}, headers: {}, fault };
  }

  async release(): Promise<void> {
    for (const place of ['memoryBytes', 'diskBytes'] as const) this.count(place, -this.held[place]);
    await Promise.all(this.spools.map((spool) => spool.close()));
  }

  private count(place: keyof Bodies['held'], bytes: number): void {
    this.held[place] += bytes;
    this.room[place] += bytes;
  }
}
