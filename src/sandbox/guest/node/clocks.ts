// Clocks that tell a resumed run what they told it before, on one track for each place.
import type { Opening } from './channel.js';
import { ownerOfCallTo, placeOfCallTo, type Place } from './places.js';
import { flushEagerly, keep, tape, track } from './tape.js';

/** Past so many values with no request between them, a clock moves in steps: a millisecond at first, and then longer. */
const FINE_VALUES = 10_000;

const RealDate = Date;
const wallMs = Date.now;

class Clock {
  /** In a rehearsal, a reading that was not recorded goes on from the last one that was. */
  behindMs?: number;
  private latestMs = 0;

  constructor(
    private readonly name: string,
    private readonly nowMs: () => number,
  ) {}

  read({ name, owner }: Place): number {
    if (owner === 'node') return this.nowMs();
    const value = track(`c${name}${this.name}`).next(this.fresh);
    if (this.behindMs !== undefined && value !== this.latestMs) this.behindMs = this.nowMs() - value;
    if (owner === 'agent') flushEagerly();
    return value;
  }

  private readonly fresh = (): number => {
    const [nowMs, excess] = [this.nowMs() - (this.behindMs ?? 0), tape.unsentValues / FINE_VALUES];
    if (excess < 1 || nowMs < this.latestMs || nowMs - this.latestMs >= excess ** 2) this.latestMs = nowMs;
    return this.latestMs;
  };
}

/** The agent's own readings are recorded. A package's are not, since they decide when its loops wake up. */
class Monotonic {
  private readonly clock = new Clock('m', () => this.nowMs());
  private resumesFromMs?: number;
  private shiftMs = 0;
  private isUsed = false;

  constructor(
    private readonly name: string,
    private readonly realMs: () => number,
  ) {
    tape.beforeFlush.push(() => {
      if (this.isUsed && (this.resumesFromMs === undefined || !tape.isReplaying)) keep(name, this.nowMs());
    });
  }

  resume(tracks: Record<string, number[]>): void {
    this.resumesFromMs = tracks[this.name]?.[0];
    this.isUsed = this.resumesFromMs !== undefined;
    delete tracks[this.name];
  }

  /** Undefined for a package. */
  readFor(callee: (...args: never[]) => unknown): number | undefined {
    if (ownerOfCallTo(callee) !== 'agent') return undefined;
    this.isUsed = true;
    return this.clock.read(placeOfCallTo(callee));
  }

  private nowMs(): number {
    if (this.resumesFromMs !== undefined) {
      const sinceReplayMs = Math.max(0, wallMs() - (tape.endedAtMs ?? Infinity));
      this.shiftMs = this.resumesFromMs + sinceReplayMs - this.realMs();
      this.resumesFromMs = undefined;
    }
    return this.realMs() + this.shiftMs;
  }
}

const wall = new Clock('w', wallMs);
const [realHrtime, realNs, realUptime] = [
  process.hrtime,
  process.hrtime.bigint.bind(null),
  process.uptime.bind(null),
];
const sinceBoot = new Monotonic('monotonic', () => Number(realNs()) / 1e6);
const sinceStart = new Monotonic('uptime', () => realUptime() * 1000);

export function resumeClocks({ tracks, startedAtMs }: Opening): void {
  if (startedAtMs !== undefined) wall.behindMs = wallMs() - startedAtMs;
  for (const clock of [sinceBoot, sinceStart]) clock.resume(tracks);
}

export function patchClocks(): void {
  patchDate();
  patchIntl();
  const realNow = performance.now.bind(performance);
  performance.now = function now(): number {
    return sinceStart.readFor(now) ?? realNow();
  };
  process.uptime = function uptime(): number {
    return (sinceStart.readFor(uptime) ?? realUptime() * 1000) / 1000;
  };
  const asNs = (ms: number): bigint => BigInt(Math.round(ms * 1e6));
  function bigint(): bigint {
    const ms = sinceBoot.readFor(bigint);
    return ms === undefined ? realNs() : asNs(ms);
  }
  function hrtime(since?: [number, number]): [number, number] {
    const ms = sinceBoot.readFor(hrtime);
    if (ms === undefined) return realHrtime(since);
    const ns = asNs(ms) - (since ? BigInt(since[0]) * 1_000_000_000n + BigInt(since[1]) : 0n);
    return [Number(ns / 1_000_000_000n), Number(ns % 1_000_000_000n)];
  }
  process.hrtime = Object.assign(hrtime, { bigint });
}

function patchDate(): void {
  RealDate.now = function now(): number {
    return wall.read(placeOfCallTo(now));
  };
  function construct(_: DateConstructor, given: unknown[], target: DateConstructor): object {
    const args = given.length > 0 ? given : [wall.read(placeOfCallTo(construct))];
    return Reflect.construct(RealDate, args, target === RecordedDate ? RealDate : target) as object;
  }
  function apply(): string {
    return new RealDate(wall.read(placeOfCallTo(apply))).toString();
  }
  const RecordedDate: DateConstructor = new Proxy(RealDate, { construct, apply });
  RealDate.prototype.constructor = globalThis.Date = RecordedDate;
}

/** Given no date, these read the clock by themselves. */
function patchIntl(): void {
  const { prototype } = Intl.DateTimeFormat;
  const real = Object.getOwnPropertyDescriptors(prototype);
  const ofNow = <Result>(formatterOf: (self: unknown) => (date: unknown) => Result) =>
    function format(this: unknown, date?: unknown): Result {
      return formatterOf(this)(date === undefined ? wall.read(placeOfCallTo(format)) : date);
    };
  Object.defineProperties(prototype, {
    format: {
      get(this: Intl.DateTimeFormat) {
        return ofNow(() => real.format.get?.call(this) as (date: unknown) => string);
      },
    },
    formatToParts: { value: ofNow((self) => (date) => real.formatToParts.value?.call(self, date as Date)) },
  });
}
