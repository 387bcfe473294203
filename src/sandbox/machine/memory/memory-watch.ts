import { MIB } from '../../../platform/index.js';
import { MemoryCap, type Occupant } from './memory-cap.js';

const INTERVAL_MS = 100;

/** Works on any host, by measuring. A sandbox can be over its cap until the next reading. */
export class MemoryWatch extends MemoryCap {
  async hold(occupant: Occupant, memoryMib: number, onExceeded: () => void): Promise<() => Promise<void>> {
    const limit = memoryMib * MIB;
    let held = true;
    const check = async (): Promise<void> => {
      const exceeded = await occupant.holdsOver(limit);
      if (!held) return;
      if (exceeded) onExceeded();
      else timer.refresh();
    };
    const timer = setTimeout(() => void check(), INTERVAL_MS);
    return async () => {
      held = false;
      clearTimeout(timer);
    };
  }
}
