import type { Cue, Seen } from '../../runs/index.js';
import type { RunningGuest } from '../../sandbox/index.js';
import type { Recording } from '../replay/recording.js';
import { WaitingRoom } from '../attempt/waiting-room.js';
import { Pacer } from './pacer.js';
import { Playback } from './playback.js';
import { Seat, type Caller, type Timer } from './seat.js';

/**
 * A guest hears its answers and its timers one at a time, and their order is journaled with its next call. A resumed
 * run is first taken through the order that it had. Whatever is new waits until that is over.
 */
export class Turns {
  /** When the recorded order was over, by the wall clock. */
  playedUntilMs = Date.now();

  /** The guest has said that a timer or a subprocess is about to give it more to do. */
  isOccupied = false;
  /** The calls whose callers hung up before their answer, in this attempt or an earlier one. */
  readonly unheard = new Set<number>();

  private readonly closing = new AbortController();
  private readonly room = new WaitingRoom(this.closing.signal);
  private readonly pacer = new Pacer(this.closing.signal);
  private readonly seats = new Map<Cue['who'], Seat>();
  private readonly ready = new Set<Seat>();
  private readonly open = new Set<Seat>();
  private readonly streaming = new Set<Seat>();
  private playback?: Playback;
  private afterPlayback = Promise.resolve();
  private readonly strangers: string[] = [];
  private savedCues = 0;
  private unsaved: Cue[] = [];
  private notedAt = performance.now();

  constructor(
    private readonly recording: Recording,
    private readonly patienceMs: number,
    /** The guest is about to hear something outside the recorded order. */
    private readonly onNews: () => void,
  ) {
    for (const { kind, who } of recording.order)
      if (kind === 'left' && typeof who === 'number') this.unheard.add(who);
  }

  /** Until then, as in a workflow, nothing waits and nothing is noted. */
  connect(guest: RunningGuest): void {
    this.pacer.guest = guest;
    if (this.recording.order.length > 0) this.afterPlayback = this.play();
    this.afterPlayback.then(() => this.serve()).catch(() => undefined);
  }

  /** Lets go of all that waits. */
  close(reason: Error): void {
    this.closing.abort(reason);
    for (const seat of this.seats.values()) this.release(seat);
  }

  /** Resolves when the recorded order is over, or the run has left it. `stranger` names a call that matches nothing. */
  async awaitPlayback(stranger?: string): Promise<void> {
    if (stranger !== undefined && this.playback) this.strangers.push(stranger);
    await this.afterPlayback;
    this.closing.signal.throwIfAborted();
  }

  /** The guest has heard all that there is to hear, and lies still. */
  async isAtRest(): Promise<boolean> {
    const hasHeardAll = (): boolean => !this.playback && this.ready.size === 0;
    return hasHeardAll() && (await this.pacer.isResting()) && hasHeardAll();
  }

  seatCall(call: number, caller?: Caller): Seat {
    const seat = new Seat(call, this.pacer.given, { caller });
    this.seats.set(call, seat);
    this.open.add(seat);
    caller?.onHangUp(() => this.noteHangUp(seat));
    this.room.wake();
    return seat;
  }

  /** Resolves when the caller may have its answer. */
  turnOf(seat: Seat): Promise<void> {
    return new Promise((resolve) => {
      seat.give = resolve;
      if (!this.pacer.guest || seat.hasLeft || this.closing.signal.aborted) this.release(seat);
      else this.queue(seat);
    });
  }

  /** Returns the function that withdraws it. */
  seatTimer(timer: Timer, give: () => void): () => void {
    const seat = Object.assign(new Seat(timer.name, this.pacer.given, { timer }), { give });
    this.seats.set(timer.name, seat);
    if (timer.ms > 0) seat.countdown = setTimeout(() => this.queue(seat), timer.ms).unref();
    else this.queue(seat);
    this.room.wake();
    return () => this.release(Object.assign(seat, { give: undefined }));
  }

  /** A call enters the order once the journal knows its number. */
  noteAsked(call: number): void {
    const seat = this.seats.get(call);
    if (!seat || seat.isNoted || this.playback) return;
    seat.isNoted = true;
    this.note({ kind: 'asked', who: call });
    if (seat.hasLeft) this.noteHangUp(seat);
  }

  /** A stream's first part is a cue, and after that only how far it had got at each other cue. */
  noteSent(seat: Seat, bytes: number): void {
    if (!this.open.has(seat)) return;
    seat.sentBytes += bytes;
    this.streaming.add(seat);
    if (seat.notedBytes === 0) this.noteParts();
  }

  /** The calls of whose answers the guest has only a part so far. */
  get streamingCalls(): number[] {
    return [...this.streaming].map(({ who }) => Number(who));
  }

  /** For the entry that is about to be written. */
  takeUnsaved(): Pick<Seen, 'order'> {
    const [from, cues] = [this.savedCues, this.unsaved];
    this.savedCues += cues.length;
    this.unsaved = [];
    return cues.length > 0 ? { order: [from, cues] } : {};
  }

  private async play(): Promise<void> {
    const { seats, ready, room, pacer, strangers } = this;
    const give = (seat: Seat): void => this.give(seat);
    const openCalls = (): number => this.open.size + strangers.length;
    this.playback = new Playback(
      this.recording,
      { seats, ready, room, pacer, strangers, openCalls, give },
      this.patienceMs,
    );
    const [kept, cues] = await this.playback.play().catch((): [number, Cue[]] => [0, []]);
    [this.savedCues, this.unsaved] = [kept, [...cues, ...this.unsaved]];
    [this.playback, this.playedUntilMs, this.notedAt] = [undefined, Date.now(), performance.now()];
  }

  private async serve(): Promise<never> {
    for (;;) {
      await this.room.until(() => this.ready.size > 0);
      const [next] = this.ready;
      await next?.load();
      const wait = next && this.pacer.mustWait(next) ? this.pacer.waitFor(next) : undefined;
      const outwaited = wait && !(await this.pacer.settle(wait)) ? wait : undefined;
      let joined = false;
      // Timers that are due together go together, as they would in the guest's own loop.
      for (const seat of this.ready) {
        const { timer } = seat.from;
        if (joined ? !timer : seat !== next) break;
        this.onNews();
        const how = { ...(joined && { ms: 0 }), ...((timer ?? outwaited === 'brief') && { outwaited }) };
        this.note({ kind: 'heard', who: seat.who, step: timer?.step, ...how });
        this.give(seat);
        if (!(joined = timer !== undefined)) break;
      }
    }
  }

  private queue(seat: Seat): void {
    if (this.playback?.hasPassed(seat)) return this.give(seat);
    this.ready.add(seat);
    this.room.wake();
  }

  private give(seat: Seat): void {
    this.pacer.noteGiven(seat);
    this.release(seat);
  }

  private release(seat: Seat): void {
    const { give, countdown, from, who } = seat;
    clearTimeout(countdown);
    this.ready.delete(seat);
    this.open.delete(seat);
    this.streaming.delete(seat);
    if (from.timer && this.seats.get(who) === seat) this.seats.delete(who);
    seat.give = seat.recorded = undefined;
    give?.();
  }

  private noteHangUp(seat: Seat): void {
    seat.hasLeft = true;
    if (typeof seat.who === 'number') this.unheard.add(seat.who);
    if (seat.isNoted)
      this.note({ kind: 'left', who: seat.who, ms: Math.ceil(performance.now() - seat.arrivedAt) });
    this.release(seat);
    this.room.wake();
  }

  private note(cue: Omit<Cue, 'ms'> & Partial<Cue>): void {
    // A guest that is being stopped hangs up on everything, which is not its own doing.
    if (!this.pacer.guest || this.closing.signal.aborted) return;
    if (cue.kind !== 'part') this.noteParts(cue.kind === 'heard' ? cue.who : undefined);
    const now = performance.now();
    this.unsaved.push({ ms: Math.max(1, Math.round(now - this.notedAt)), ...cue });
    this.notedAt = now;
  }

  private noteParts(except?: Cue['who']): void {
    for (const seat of this.streaming) {
      if (seat.sentBytes === seat.notedBytes || seat.who === except) continue;
      seat.notedBytes = seat.sentBytes;
      this.note({ kind: 'part', who: seat.who, bytes: seat.sentBytes });
    }
  }
}
