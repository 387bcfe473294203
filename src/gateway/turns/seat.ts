import type { Spool, Stretch } from '../tools/spool.js';

/** The guest's end of one call. */
export interface Caller {
  /** The thread or task that it came from, if the guest said. */
  strand?: string;
  /** Whether the answer is still on its way out. */
  isReceiving(): boolean;
  /** At once, if it has hung up already. */
  onHangUp(listener: () => void): void;
}

/** What a guest says of a timer, or of a step's end. */
export interface Timer {
  name: string;
  step?: string;
  ms: number;
  /** How long ago it was set. */
  ageMs: number;
  /** It cannot be brought forward. */
  exact: boolean;
}

/** A call or a timer, from its arrival until the guest has heard it. */
export class Seat {
  readonly arrivedAt = performance.now();
  /** Set once there is something to hear. */
  give?: () => void;
  /** A recorded answer is read when its turn is near, so that many large ones are not in memory together. */
  recorded?: { read(): Promise<Buffer | Spool>; relay(part: Buffer | Stretch): void };
  /** How much of a live stream the guest has, and how much of that the order tells of. */
  sentBytes = 0;
  notedBytes = 0;
  hasLeft = false;
  isNoted = false;
  /** Until a timer is due. */
  countdown?: NodeJS.Timeout;

  constructor(
    readonly who: number | string,
    /** How many turns had been given when it arrived. */
    readonly arrivedAfter: number,
    readonly from: { caller?: Caller; timer?: Timer },
  ) {}

  /** A failure to read it is its caller's to report. */
  async load(): Promise<Buffer | Spool | undefined> {
    return this.recorded?.read().catch(() => undefined);
  }

  get dueAt(): number {
    return this.arrivedAt + (this.from.timer?.ms ?? 0);
  }
}
