import { MIB, type Headroom } from '../../../platform/index.js';
import { MemoryCap, type Occupant } from './memory-cap.js';

const INTERVAL_MS = 100;
/** Reading a thousand sandboxes at each interval would take a whole processor. */
const READINGS_PER_INTERVAL = 16;
/** All are read once the machine has lost so much memory, which one of them may have taken. */
const ALARM_BYTES = 512 * MIB;

interface Watched {
  occupant: Occupant;
  limitBytes: number;
  onExceeded: () => void;
  readAt: number;
}

/** Works on any host, by measuring. A sandbox can be over its cap until its next reading. */
export class MemoryWatch extends MemoryCap {
  /** The one that was read longest ago comes first. */
  private readonly watched = new Set<Watched>();
  private timer?: NodeJS.Timeout;
  private mostFreeBytes = 0;

  constructor(private readonly headroom: Pick<Headroom, 'freeBytes'>) {
    super();
  }

  async hold(occupant: Occupant, memoryMib: number, onExceeded: () => void): Promise<() => Promise<void>> {
    const watched = { occupant, limitBytes: memoryMib * MIB, onExceeded, readAt: performance.now() };
    this.watched.add(watched);
    this.timer ??= setTimeout(() => void this.readSome(), INTERVAL_MS).unref();
    return async () => void this.watched.delete(watched);
  }

  private async readSome(): Promise<void> {
    const { freeBytes } = this.headroom;
    const isAlarmed = this.mostFreeBytes - freeBytes > ALARM_BYTES;
    if (isAlarmed || freeBytes > this.mostFreeBytes) this.mostFreeBytes = freeBytes;
    const due = [...this.watched].filter(({ readAt }) => performance.now() - readAt > INTERVAL_MS / 2);
    await Promise.all(
      due.slice(0, isAlarmed ? Infinity : READINGS_PER_INTERVAL).map((each) => this.read(each)),
    );
    this.timer = this.watched.size > 0 ? this.timer?.refresh() : undefined;
  }

  private async read(watched: Watched): Promise<void> {
    const exceeded = await watched.occupant.holdsOver(watched.limitBytes);
    if (!this.watched.delete(watched)) return;
    if (exceeded) watched.onExceeded();
    else this.watched.add(Object.assign(watched, { readAt: performance.now() }));
  }
}
