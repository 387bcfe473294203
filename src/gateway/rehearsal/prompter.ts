import type { RunningGuest } from '../../sandbox/index.js';
import { WaitingRoom } from '../attempt/waiting-room.js';
import type { RecordedCall, Recording } from '../replay/recording.js';
import { Pacer } from '../turns/pacer.js';
import { Seat, type Caller, type Timer } from '../turns/seat.js';
import { Watchdog } from './watchdog.js';

/** How much longer than before a caller gets to hang up, or to end without an answer that never came. */
const GRACE_MS = 1000;

interface Turn {
  /** The lowest goes first. */
  rank: number;
  notBefore: number;
}

/**
 * Gives edited code its answers and timers. A resume waits for each in the recorded order, but this code may ask in
 * another. So whenever the guest is at rest, it gets the one that came first among those that it is waiting for.
 */
export class Prompter {
  isOccupied = false;
  /** By how much timers have fired before their time. */
  skippedMs = 0;
  readonly watchdog: Watchdog;

  private readonly room: WaitingRoom;
  private readonly pacer: Pacer;
  private readonly waiting = new Map<Seat, Turn>();
  private readonly recorded = new Map<Seat['who'], { rank: number; holdMs: number }>();
  /** Timers that the recording does not know, such as a deadline that was met. They take their real time. */
  private readonly counting = new Set<Seat>();
  /** Who has not had its turn yet, in the recorded order. */
  private readonly ahead: Set<Seat['who']>;
  private changes = 0;

  constructor(
    { order, calls }: Recording,
    private readonly hurries: boolean,
    private readonly signal: AbortSignal,
    onBusy: (busyMs: number) => void,
  ) {
    this.room = new WaitingRoom(signal);
    this.pacer = new Pacer(signal);
    this.watchdog = new Watchdog(() => this.pacer.isResting(), onBusy);
    order.forEach(({ kind, who, ms }, rank) => {
      if (kind === 'heard') this.recorded.set(who, { rank, holdMs: 0 });
      if (kind === 'left') this.recorded.set(who, { rank, holdMs: ms + GRACE_MS });
    });
    // The last turns of a run were never journaled, since no call came after them.
    for (const [call, { outcome }] of calls)
      if (outcome && !this.recorded.has(call))
        this.recorded.set(call, { rank: order.length + outcome.position, holdMs: 0 });
    this.ahead = new Set([...this.recorded].sort(([, a], [, b]) => a.rank - b.rank).map(([who]) => who));
    signal.addEventListener('abort', () => {
      for (const seat of [...this.waiting.keys(), ...this.counting]) this.release(seat);
    });
  }

  connect(guest: RunningGuest): void {
    this.pacer.guest = guest;
    this.serve().catch(() => undefined);
  }

  /** Resolves when it is this call's turn, or its caller has hung up. Says whether the caller is still there. */
  turnOf({ facts }: RecordedCall, caller?: Caller): Promise<boolean> {
    const seat = new Seat(facts.call, this.pacer.given, { caller });
    const { rank = Infinity, holdMs = GRACE_MS } = this.recorded.get(facts.call) ?? {};
    return new Promise((resolve) => {
      seat.give = () => resolve(!seat.hasLeft);
      this.queue(seat, { rank, notBefore: seat.arrivedAt + holdMs });
      caller?.onHangUp(() => this.release(Object.assign(seat, { hasLeft: true })));
    });
  }

  /** Returns the function that withdraws it. */
  seatTimer(timer: Timer, give: () => void): () => void {
    const seat = Object.assign(new Seat(timer.name, this.pacer.given, { timer }), { give });
    this.watchdog.noteTimer();
    const rank = this.recorded.get(timer.name)?.rank;
    if (rank !== undefined)
      this.queue(seat, { rank, notBefore: this.hurries && !timer.exact ? 0 : seat.dueAt });
    else {
      this.counting.add(seat);
      seat.countdown = setTimeout(() => this.queue(seat, { rank: -1, notBefore: 0 }), timer.ms);
    }
    return () => this.release(Object.assign(seat, { give: undefined }));
  }

  private async serve(): Promise<never> {
    for (;;) {
      await this.room.until(() => this.waiting.size > 0);
      const [expected] = this.ahead;
      const [first] = this.first() ?? [];
      if (first && (first.who !== expected || this.pacer.mustWait(first))) await this.pacer.settle('live');
      const [seat, turn] = this.first() ?? [];
      if (!seat || !turn) continue;
      const [changes, leftMs] = [this.changes, turn.notBefore - performance.now()];
      if (leftMs > 0) await this.room.until(() => this.changes > changes, leftMs);
      else this.give(seat);
    }
  }

  private first(): [Seat, Turn] | undefined {
    let first: [Seat, Turn] | undefined;
    for (const each of this.waiting) if (!first || each[1].rank < first[1].rank) first = each;
    return first;
  }

  private queue(seat: Seat, turn: Turn): void {
    if (this.signal.aborted) return this.release(seat);
    this.waiting.set(seat, turn);
    this.noteChange();
  }

  private give(seat: Seat): void {
    this.skippedMs += Math.max(0, Math.floor(seat.dueAt - performance.now()));
    this.pacer.noteGiven(seat);
    this.release(seat);
  }

  private release(seat: Seat): void {
    const { give } = seat;
    clearTimeout(seat.countdown);
    this.counting.delete(seat);
    this.waiting.delete(seat);
    this.ahead.delete(seat.who);
    seat.give = undefined;
    give?.();
    this.noteChange();
  }

  private noteChange(): void {
    this.changes++;
    this.room.wake();
  }
}
