const TICK_MS = 1000;

/**
 * Counts how long a guest has been going round with no call: computing, or waking again and again. One long sleep does
 * not count, since it has an end.
 */
export class Watchdog {
  busyMs = 0;

  private hasWoken = false;
  private calls = 0;
  private readonly ticker = setInterval(() => void this.tick(), TICK_MS);

  constructor(
    private readonly isResting: () => Promise<boolean>,
    private readonly onBusy: (busyMs: number) => void,
  ) {}

  noteTimer(): void {
    this.hasWoken = true;
  }

  during<T>(call: Promise<T>): Promise<T> {
    this.calls++;
    this.busyMs = 0;
    return call.finally(() => this.calls--);
  }

  stop(): void {
    clearInterval(this.ticker);
  }

  private async tick(): Promise<void> {
    const isBusy = this.hasWoken || !(await this.isResting());
    this.hasWoken = false;
    if (isBusy && this.calls === 0) this.onBusy((this.busyMs += TICK_MS));
  }
}
