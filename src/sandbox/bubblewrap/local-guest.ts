import type { Readable } from 'node:stream';
import { GuestRun } from '../guest-run.js';
import type { Guest } from '../guest.js';
import type { Contents } from '../machine/contents.js';
import type { Listeners } from './listeners.js';
import { occupantOf } from './occupant.js';
import type { MemoryCap } from '../machine/memory/memory-cap.js';
import { areThreadsResting, processorMsOf } from '../channel/resting.js';

const FIRST_PROCESS = 2;

/** A guest on this machine, cold or warm. */
export interface LocalGuest extends Guest {
  listener: Listeners;
  /** The sandbox's own /proc, as this process reaches it. */
  proc: string;
}

export function runOf(guest: LocalGuest, { resources, work }: Contents, memory: MemoryCap): GuestRun {
  // A folder that the guest could write to is safe to read only when the guest is gone.
  return new GuestRun(work ? { ...guest, dismiss: () => guest.kill() } : guest, resources, {
    isResting: () => Promise.resolve(areThreadsResting(`${guest.proc}/${FIRST_PROCESS}`)),
    processorMs: () => processorMsOf(`${guest.proc}/${FIRST_PROCESS}`),
    capMemory: (onExceeded) => memory.hold(occupantOf(guest.proc), resources.memoryMib, onExceeded),
  });
}

/** A guest may exit without reading its channel. Its exit code tells the story, so errors are dropped. */
export const drained = (...sockets: Readable[]): Promise<unknown> =>
  Promise.all(
    sockets.map(
      (socket) => new Promise((resolve) => socket.on('error', () => undefined).once('close', resolve)),
    ),
  );
