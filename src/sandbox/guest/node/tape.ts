// What the run has learned from its own machine, as tracks of numbers. A track gives what earlier attempts got, and
// then fresh values. Those reach the server ahead of any request that could hold them, and are journaled with it.
import { builtin, DESCRIPTOR, send, type Opening } from './channel.js';

/** What the names of the tracks of random streams begin with. */
export const RANDOM = 'r';
/** So many of the agent's own values are sent at once, for a request that a subprocess or native code makes. */
const EAGER_NOTES = 64;
const NOTES_PER_MESSAGE = 500;
/** The values after the last request serve only rehearsals, so those of a long computation are not sent. */
const MOST_LAST_VALUES = 1000;

type Note = [track: string, from: number, runs: number[]];

export const tape = {
  opening: undefined as Opening | undefined,
  isReplaying: false,
  /** When the replay ended, by the wall clock. */
  endedAtMs: undefined as number | undefined,
  unsentValues: 0,
  beforeFlush: [] as (() => void)[],
};

const tracks = new Map<string, Track>();
const unsent = new Map<string, Note>();
let eagerNotes = EAGER_NOTES;

class Track {
  position = 0;
  /** Each value is followed by how often it came in a row. They are taken from the end. */
  private past: number[];

  constructor(
    readonly name: string,
    past: number[] = [],
  ) {
    this.past = past.toReversed();
  }

  /** What `next` will give, if an earlier attempt has decided that. */
  get ahead(): number | undefined {
    return this.past.at(-1);
  }

  next(fresh: () => number): number {
    const { past } = this;
    const value = past.at(-1) ?? this.note(fresh());
    if (past.length > 0 && --past[past.length - 2]! === 0) past.length -= 2;
    this.position++;
    return value;
  }

  cut(): void {
    if (this.past.length > 0) unsent.set(this.name, [this.name, this.position, []]);
    this.past = [];
  }

  private note(value: number): number {
    if (!unsent.has(this.name)) unsent.set(this.name, [this.name, this.position, []]);
    const [, , runs] = unsent.get(this.name)!;
    if (runs.at(-2) === value) runs[runs.length - 1]!++;
    else tape.unsentValues += Math.sign(runs.push(value, 1));
    return value;
  }
}

export function track(name: string): Track {
  if (!tracks.has(name)) tracks.set(name, new Track(name));
  return tracks.get(name)!;
}

/** Makes this the one value of a track. */
export function keep(name: string, value: number): void {
  unsent.set(name, [name, 0, [value, 1]]);
}

export function beginTape(opening: Opening): void {
  Object.assign(tape, { opening, isReplaying: opening.replaying });
  for (const [name, past] of Object.entries(opening.tracks)) tracks.set(name, new Track(name, past));
  process.once('exit', () => tape.unsentValues > 0 && tape.unsentValues <= MOST_LAST_VALUES && flush());
  if (opening.replaying) listen();
}

export function flushEagerly(): void {
  if (unsent.size > 0 && eagerNotes-- > 0) flush();
}

export function watchSockets(): void {
  const { prototype } = builtin('node:net').Socket;
  for (const name of ['write', 'end'] as const) {
    const transmit = Reflect.get(prototype, name) as (...args: unknown[]) => unknown;
    Object.defineProperty(prototype, name, {
      writable: true,
      configurable: true,
      value(this: unknown, ...args: unknown[]) {
        eagerNotes = EAGER_NOTES;
        flush();
        return transmit.apply(this, args);
      },
    });
  }
}

function flush(): void {
  if (!tape.opening) return;
  for (const prepare of tape.beforeFlush) prepare();
  const notes = [...unsent.values()];
  unsent.clear();
  tape.unsentValues = 0;
  while (notes.length > 0) send({ type: 'tape', notes: notes.splice(0, NOTES_PER_MESSAGE) });
}

/** Takes the server's notices, each of which comes ahead of the answer that it is about. */
function listen(): void {
  const input = new (builtin('node:net').Socket)({ fd: DESCRIPTOR, writable: false }).unref();
  builtin('node:readline')
    .createInterface({ input })
    .on('line', (line) => {
      tape.endedAtMs = (JSON.parse(line) as { endedAtMs?: number }).endedAtMs;
      tape.isReplaying = tape.endedAtMs === undefined;
      for (const each of tracks.values()) if (!tape.isReplaying || each.name.startsWith(RANDOM)) each.cut();
    });
}
