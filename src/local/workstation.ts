import type { WebSocket } from 'ws';
import { DomainError, unlessAborted } from '../platform/index.js';
import { reachLocalGuest, StillbornError, type PreparedSandbox } from '../sandbox/index.js';
import { Line } from './line.js';
import type { Notice, Surroundings } from './messages.js';

/** An author's machine, as the server sees it. It stands where a driver would, and nothing that it sends is trusted. */
export class Workstation {
  readonly gone: AbortSignal;
  private readonly line: Line<unknown, Notice>;
  private readonly firstMessage: Promise<unknown>;
  private channels = 0;

  constructor(socket: WebSocket) {
    let hear!: (message: unknown) => void;
    this.firstMessage = new Promise((resolve) => (hear = resolve));
    this.line = new Line(socket, hear);
    this.gone = this.line.closed;
  }

  request(): Promise<unknown> {
    return unlessAborted(this.gone, this.firstMessage);
  }

  tell(notice: Notice): void {
    this.line.say(notice);
  }

  async prepare(surroundings: Surroundings, signal: AbortSignal): Promise<PreparedSandbox> {
    const wire = this.line.channel(++this.channels);
    this.tell({ type: 'launch', channel: this.channels, ...surroundings });
    try {
      return await unlessAborted(signal, reachLocalGuest({ readable: wire, writable: wire }));
    } catch (error) {
      wire.destroy();
      if (!(error instanceof StillbornError) || this.gone.aborted) throw error;
      throw new DomainError(
        'AGENT_ERROR',
        `Its interpreter did not start. ${error.message.slice(-2000)}`.trim(),
      );
    }
  }
}
