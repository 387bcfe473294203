import type { Cue } from '../../runs/index.js';
import type { RecordedCue, Recording } from '../replay/recording.js';
import type { WaitingRoom } from '../attempt/waiting-room.js';
import type { Pacer } from './pacer.js';
import type { Seat } from './seat.js';

const TICK_MS = 20;
/** A guest that is at work is waited for so many times as long as one that lies still. */
const BUSY_ALLOWANCE = 20;
/** Clients wait up to a minute before they try a request again. */
const MAX_LAG_MS = 70_000;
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
  /** The names of the calls that are held because they match nothing. */
  strangers: readonly string[];
  give(seat: Seat): void;
}

/** Gives a resumed run its answers and timers in the order that it had them, each once it has got as far as before. */
export class Playback {
  private position = 0;
  /** What was heard since a timer first fired out of turn, which the next attempt has to hear in the same order. */
  private amendment?: [from: number, cues: Cue[]];
  private readonly positionOf = new Map<Cue['who'], number>();
  /** The guest has been found lying still without the cue before, so the next ones are not waited for either. */
  private isMissing = false;
  private hasLostStream = false;
  /** When the current cue would be due, if the replay went at the run's own pace. */
  private dueAt = performance.now();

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

  /** Gives how much of the order the run has kept to, and what it has heard since. */
  async play(): Promise<[kept: number, cues: Cue[]]> {
    for (const cue of this.recording.order) {
      if (cue.kind !== 'left') this.dueAt += cue.ms;
      if (!(await this.follow(cue))) break;
      this.position++;
      this.amendment?.[1].push(cue);
    }
    return this.amendment ?? [this.position, []];
  }

  private async follow(cue: RecordedCue): Promise<boolean> {
    const { seats, pacer } = this.stage;
    const isTimer = typeof cue.who === 'string';
    const prospect = this.recording.prospectOfCue(cue);
    if (prospect === 'lost') return (this.hasLostStream = true);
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
    // Given longer than it had, a thread that computes would beat the timeout that it missed.
    if (cue.ms > 0 && pacer.mustWait(seat)) await pacer.settle(cue.outwaited ?? 'replay');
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

  /**
   * A library's sleep, as before a retry, takes as long as it did, while the other answers now come at once. Unless the
   * call seems to have been replaced, it gets the time that the replay has saved.
   */
  private maySleepBefore({ who }: Cue): boolean {
    const facts = typeof who === 'number' ? this.recording.calls.get(who)?.facts : undefined;
    if (!facts) return false;
    return (
      this.recording.isRepeated(facts.key) ||
      !(this.hasLostStream || this.stage.strangers.includes(facts.uses))
    );
  }

  /** False once the guest has waited for something else for too long. */
  private async waitFor(cue: Cue, canBeMissed: boolean): Promise<boolean> {
    const { kind, who } = cue;
    const { seats, ready, room, pacer } = this.stage;
    const hasCome = (): boolean => {
      const seat = seats.get(who);
      if (!seat || kind === 'asked' || seat.from.timer) return seat !== undefined;
      return seat.hasLeft || (kind !== 'left' && ready.has(seat));
    };
    const lagMs = canBeMissed ? 0 : Math.min(this.dueAt - performance.now(), MAX_LAG_MS);
    for (let waitedMs = 0; !hasCome();) {
      if (await room.until(hasCome, TICK_MS)) break;
      if (ready.size === 0 && this.stage.openCalls() === 0) continue;
      waitedMs += (await pacer.isResting()) ? TICK_MS : TICK_MS / BUSY_ALLOWANCE;
      const stillMs = waitedMs - Math.max(2 * cue.ms, this.maySleepBefore(cue) ? lagMs : 0);
      if (stillMs < this.patienceMs * PATIENCE.cue) continue;
      if (canBeMissed || stillMs >= this.patienceMs * PATIENCE.order) return false;
      this.fireUnrecordedTimers();
    }
    return true;
  }

  /** A loop that polls something in the sandbox may need more rounds than it did. */
  private fireUnrecordedTimers(): void {
    let joined = false;
    for (const seat of this.stage.ready) {
      const { who, from } = seat;
      if (!from.timer || this.positionOf.has(who)) continue;
      const ms = joined ? 0 : Math.max(1, Math.round(from.timer.ms));
      (this.amendment ??= [this.position, []])[1].push({ kind: 'heard', who, step: from.timer.step, ms });
      this.stage.give(seat);
      joined = true;
    }
  }
}
