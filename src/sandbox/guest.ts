import type { Duplex, Readable } from 'node:stream';

/** In place of an exit code, for a sandbox that was killed from outside, as by the kernel when the machine lacks memory. */
export const LOST = -1;

/** A driver's hold on one sandbox, whose launcher is waiting for a launch. */
export interface Guest {
  log: Readable;
  channel: Duplex;
  /** Gives the guest's connections to `GUEST.origin`, and to the ports of its network. */
  listener: { on(event: 'connection', accept: (connection: Duplex) => void): unknown; close(): unknown };
  /** The exit code, once it has been killed or dismissed, and both streams have been read to their end. */
  ended: Promise<number>;
  kill(): void;
  /** Kills one that has ended well, without waiting for the kernel to take it apart. Its exit code is 0. */
  dismiss(): void;
}

/** What a driver can tell of a guest from outside it. */
export interface Watch {
  isResting(): Promise<boolean>;
  processorMs?(): number | null;
  /** Returns what to call once the guest has ended. If it went over its memory, `onExceeded` is called before that settles. */
  capMemory(onExceeded: () => void): Promise<() => Promise<void>>;
}

export async function discard(guest: Guest): Promise<void> {
  guest.listener.close();
  guest.kill();
  guest.log.resume();
  guest.channel.resume();
  await guest.ended;
}
