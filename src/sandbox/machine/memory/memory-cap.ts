/** A sandbox, as this machine sees it. */
export interface Occupant {
  /** The processes to whom the kernel charges its memory. */
  hostPids(): Promise<string[]>;
  holdsOver(bytes: number): Promise<boolean>;
}

/** Caps the memory of all of a sandbox's processes together. */
export abstract class MemoryCap {
  /**
   * Returns what to call once the sandbox has ended.
   * If it went over the cap, `onExceeded` is called before that has settled.
   */
  abstract hold(occupant: Occupant, memoryMib: number, onExceeded: () => void): Promise<() => Promise<void>>;
}
