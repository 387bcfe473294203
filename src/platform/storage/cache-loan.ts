import { statSync } from 'node:fs';
import { HandBack } from '../queue/hand-back.js';

/** Tells a folder from one that has been made again at its path. */
function stampOf(folder: string): string | undefined {
  const stats = statSync(folder, { throwIfNoEntry: false });
  return stats && `${stats.ino}@${stats.birthtimeMs}`;
}

/** Cached folders that some work relies on. Anyone with access to the machine may empty them meanwhile. */
export class CacheLoan {
  /** Differs between two loans of the same paths if a folder was replaced in between. */
  readonly stamp: string;
  private readonly stamps: (string | undefined)[];

  constructor(
    private readonly folders: string[],
    /** Counts their files, and says whether it had to evict a folder that lacked some. */
    private readonly evictDamaged: () => Promise<boolean>,
  ) {
    this.stamps = folders.map(stampOf);
    this.stamp = this.stamps.join();
  }

  /** Work that lost files under its hands has no outcome, good or bad. This throws, and its job is begun again. */
  async vouchFor({ failed }: { failed: boolean }): Promise<void> {
    // Counting takes long for a large layer, so it is left for when something needs explaining.
    if ((failed && (await this.evictDamaged())) || this.isVoid)
      throw new HandBack('Files were removed from the cache while they were in use. Try again.');
  }

  /** Throws the error, unless lost files explain it. */
  readonly explain = async (error: unknown): Promise<never> => {
    await this.vouchFor({ failed: true });
    throw error;
  };

  /** Quick to ask. It misses a folder that has lost only some of its files. */
  get isVoid(): boolean {
    return this.folders.some(
      (folder, index) => !this.stamps[index] || stampOf(folder) !== this.stamps[index],
    );
  }
}
