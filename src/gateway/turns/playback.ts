import type { Cue } from '../../runs/index.js';
import type { Recording } from '../replay/recording.js';
import type { WaitingRoom } from '../attempt/waiting-room.js';
import type { Pacer } from './pacer.js';
import type { Seat } from './seat.js';

const TICK_MS = 20;
/** A guest that is at work is waited for so many times as long as one that lies still. */
const BUSY_ALLOWANCE = 20;
/** Shares of the replay's patience: before a cue that can be missed is passed over, and before the whole order is. */
const PATIENCE = { cue: 1 / 5, order: 1 / 2 };

export interface Stage {
  seats: ReadonlyMap<Cue['who'], Seat>;
  /** Those that are due, or have their answer. */
  ready: ReadonlySet<Seat>;
  room: WaitingRoom;
  pacer: Pacer;
  /** How many calls have arrived and not been heard. */
  openCalls(): number;
  give(seat: Seat): void;
}

/** Gives a resumed run its answers and timers in the order that it had them, each once it has got as far as before. */
export class Playback {
  private position = 0;
  private readonly positionOf = new Map<Cue['who'], number>();
  /** The guest has been found lying still without the cue before, so the next ones are not waited for either. */
  private isMissing = false;

  constructor(
    private readonly recording: Recording,
    private readonly stage: Stage,
    private readonly patienceMs: number,
  ) {
    recording.order.forEach(({ kind, who }, index) => kind === 'heard' && this.positionOf.set(who, index));
  }

  /** Its turn went by before it came, so it need not wait for another. */
  hasPassed({ who }: Seat): boolean {
    return (this.positionOf.get(who) ?? Infinity) < this.position;
  }

  /** Gives how much of the order the run has kept to. */
  async play(): Promise<number> {
    for (const cue of this.recording.order) {
      if (!(await this.follow(cue))) break;
      this.position++;
    }
    return this.position;
  }

  private async follow(cue: Cue): Promise<boolean> {
    const { seats, pacer } = this.stage;
    const isTimer = typeof cue.who === 'string';
    const prospect = this.recording.prospectOfCue(cue);
    if (prospect === 'lost') return false;
    const canBeMissed = isTimer || prospect !== 'expected';
    if (!seats.has(cue.who) && (prospect === 'covered' || (canBeMissed && this.isMissing))) return true;
    if (!seats.has(cue.who) && prospect === 'possible' && !(await this.turnsUp(cue)))
      return (this.isMissing = true);
    this.isMissing = false;
    if (!(await this.waitFor(cue, canBeMissed))) return (this.isMissing = canBeMissed);
    const seat = seats.get(cue.who);
    if (!seat || cue.kind === 'asked' || cue.kind === 'left') return true;
    if (isTimer) await this.waitUntilDue(seat, cue);
    const answer = await seat.load();
    if (cue.ms > 0 && pacer.mustWait(seat)) await pacer.settle('replay');
    if (cue.kind === 'heard') this.stage.give(seat);
    else if (answer) {
      seat.recorded?.relay(answer.subarray(seat.sentBytes, cue.bytes));
      seat.sentBytes = seat.notedBytes = cue.bytes ?? 0;
      pacer.noteGiven(seat);
    }
    return true;
  }

  /** Time that went on waiting for a call is skipped. Any other may have been needed, by a subprocess say. */
  private async waitUntilDue(seat: Seat, { ms }: Cue): Promise<void> {
    const leftMs = seat.dueAt - performance.now();
    const waitMs = seat.from.timer?.exact ? leftMs : Math.min(leftMs, this.stage.openCalls() > 0 ? 0 : ms);
    if (waitMs > 0) await this.stage.room.until(() => !this.stage.seats.has(seat.who), waitMs);
  }

  private async turnsUp({ who }: Cue): Promise<boolean> {
    await this.stage.pacer.settle('replay');
    return this.stage.room.until(() => this.stage.seats.has(who), TICK_MS);
  }

  /** False once the guest has waited for something else for too long. */
  private async waitFor({ kind, who, ms }: Cue, canBeMissed: boolean): Promise<boolean> {
    const { seats, ready, room, pacer } = this.stage;
    const hasCome = (): boolean => {
      const seat = seats.get(who);
      if (!seat || kind === 'asked' || seat.from.timer) return seat !== undefined;
      return seat.hasLeft || (kind !== 'left' && ready.has(seat));
    };
    for (let stillMs = -2 * ms; !hasCome();) {
      if (await room.until(hasCome, TICK_MS)) break;
      if (ready.size === 0 && this.stage.openCalls() === 0) continue;
      stillMs += pacer.isResting() ? TICK_MS : TICK_MS / BUSY_ALLOWANCE;
      if (stillMs < this.patienceMs * PATIENCE.cue) continue;
      if (canBeMissed || stillMs >= this.patienceMs * PATIENCE.order) return false;
      // A loop that polls something in the sandbox may need more rounds than it did.
      for (const seat of ready) if (seat.from.timer && !this.positionOf.has(seat.who)) this.stage.give(seat);
    }
    return true;
  }
}
