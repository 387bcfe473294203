/** Caps the memory of all of a sandbox's processes together. Each also has a limit of its own. */
export abstract class MemoryCap {
  /**
   * `proc` is the sandbox's own /proc. Returns what to call once the sandbox has ended.
   * If it went over the cap, `onExceeded` is called before that has settled.
   */
  abstract hold(proc: string, memoryMib: number, onExceeded: () => void): Promise<() => Promise<void>>;
}
