/** Where an attempt's calls wait for each other. Once the signal fires, every wait fails with its reason. */
export class WaitingRoom {
  private readonly waiters = new Set<() => void>();

  constructor(private readonly signal: AbortSignal) {
    signal.addEventListener('abort', () => this.wake());
  }

  /** Asks `ready` now and at each `wake`, so it can also take what it waits for. False if the time runs out. */
  until(ready: () => boolean, timeoutMs?: number): Promise<boolean> {
    return new Promise((resolve, reject) => {
      const leave = (result: boolean): void => {
        clearTimeout(timer);
        this.waiters.delete(check);
        if (this.signal.aborted) reject(this.signal.reason as Error);
        else resolve(result);
      };
      const check = (): void => void ((this.signal.aborted || ready()) && leave(true));
      const timer = timeoutMs === undefined ? undefined : setTimeout(leave, timeoutMs, false);
      this.waiters.add(check);
      check();
    });
  }

  wake(): void {
    for (const check of this.waiters) check();
  }
}
