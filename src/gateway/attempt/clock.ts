const MAX_TIMER_MS = 2 ** 31 - 1;

export interface TimeLimit {
  seconds: number;
  /** What earlier attempts, or a workflow's other runs, have used of it. */
  usedMs: number;
  /** Where it is set, for the message. */
  source: string;
}

/** A run's time. It stands still while the run waits, and while it replays what was charged before. */
export class Clock {
  private readonly timers = new Map<TimeLimit, { timer: NodeJS.Timeout; dueAt: number }>();
  private pausedAt?: number;
  private liveSince: number | null;

  constructor(
    private readonly carriedMs: number,
    replaying: boolean,
    private readonly onTimeout: (message: string) => void,
  ) {
    this.liveSince = replaying ? null : performance.now();
  }

  get usedMs(): number {
    return (
      this.carriedMs + (this.liveSince === null ? 0 : (this.pausedAt ?? performance.now()) - this.liveSince)
    );
  }

  /** Holds the run to a limit, until the function that it returns is called. */
  enforce(limit: TimeLimit): () => void {
    this.arm(limit);
    return () => {
      clearTimeout(this.timers.get(limit)?.timer);
      this.timers.delete(limit);
    };
  }

  /** The run has begun something that no earlier attempt did. */
  goLive(): void {
    this.resume();
    if (this.liveSince !== null) return;
    this.liveSince = performance.now();
    for (const limit of this.timers.keys()) this.arm(limit);
  }

  pause(): void {
    this.pausedAt ??= performance.now();
    for (const { timer } of this.timers.values()) clearTimeout(timer);
  }

  resume(): void {
    const { pausedAt } = this;
    if (pausedAt === undefined) return;
    this.pausedAt = undefined;
    if (this.liveSince !== null) this.liveSince += performance.now() - pausedAt;
    for (const [limit, { dueAt }] of this.timers) this.ringIn(limit, dueAt - pausedAt);
  }

  stop(): void {
    for (const { timer } of this.timers.values()) clearTimeout(timer);
    this.timers.clear();
  }

  /** A replay gets the whole limit: it fitted in there once, and it must not go on for ever. */
  private arm(limit: TimeLimit): void {
    this.ringIn(limit, limit.seconds * 1000 - (this.liveSince === null ? 0 : limit.usedMs));
  }

  private ringIn(limit: TimeLimit, leftMs: number): void {
    const message = `It ran past its time limit of ${limit.seconds} s (${limit.source}).`;
    clearTimeout(this.timers.get(limit)?.timer);
    const timer = setTimeout(this.onTimeout, Math.min(Math.max(0, leftMs), MAX_TIMER_MS), message);
    this.timers.set(limit, { timer, dueAt: performance.now() + leftMs });
  }
}
