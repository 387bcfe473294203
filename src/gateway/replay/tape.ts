import { randomBytes } from 'node:crypto';
import type { Keyring } from '../../access/index.js';
import type { Json, JsonObject } from '../../platform/index.js';
import type { ClaimedRun, Note, Seen } from '../../runs/index.js';
import type { RunningGuest } from '../../sandbox/index.js';

const HASH_SEED = 'hashSeed';

/**
 * What a guest learns from its own machine: clock readings, and which key each random draw was made with. The guest
 * names the tracks and fills them. The gateway journals them, and hands them to the next attempt.
 */
export class Tape {
  /** Whether the guest still gets what earlier attempts did. */
  isReplaying: boolean;
  private readonly tracks = new Map<string, Track>();
  private readonly keys: Record<number, string> = {};
  private unsaved: Note[] = [];
  private unsavedBytes = 0;
  private isKeySaved = false;
  private isRekeyed = false;
  private guest?: RunningGuest;

  constructor(
    private readonly run: Pick<ClaimedRun, 'id' | 'attempt'>,
    past: readonly (Seen & { attempt: number })[],
    private readonly keyring: Keyring,
    /** For a guest whose code is not the one that made the tracks. */
    private readonly rehearsal?: { shifts: JsonObject; startedAtMs: number },
  ) {
    this.isReplaying = past.length > 0;
    for (const { attempt, key, notes = [] } of past) {
      if (key) this.keys[attempt] = keyring.open(this.contextOf(attempt), key);
      for (const [name, from, runs] of notes) {
        // A resume drops what its finished steps had read, and a rehearsal runs those steps again.
        if (rehearsal && runs.length === 0) continue;
        if (!this.tracks.has(name)) this.tracks.set(name, new Track());
        this.tracks.get(name)?.replace(from, runs);
      }
    }
  }

  /** Python takes the seed of `hash()` only as it starts. */
  get variables(): Record<string, string> {
    const [seed] = this.tracks.get(HASH_SEED)?.runs ?? [];
    return typeof seed === 'number' ? { PYTHONHASHSEED: `${seed}` } : {};
  }

  /** What the guest starts from. */
  open(): JsonObject {
    const { attempt } = this.run;
    this.keys[attempt] ??= randomBytes(32).toString('hex');
    const tracks = Object.fromEntries([...this.tracks].map(([name, { runs }]) => [name, runs]));
    return { attempt, replaying: this.isReplaying, keys: this.keys, tracks, ...this.rehearsal };
  }

  connect(guest: RunningGuest): void {
    this.guest = guest;
  }

  /** Gives the size of all that waits for an entry. What is no note is the agent's own writing, and is dropped. */
  add(notes: unknown[], bytes: number): number {
    for (const note of notes) if (isNote(note)) this.unsaved.push(note);
    return (this.unsavedBytes += bytes);
  }

  /** For the entry that is about to be written. */
  takeUnsaved(): Pick<Seen, 'key' | 'notes'> {
    const notes = this.unsaved;
    if (notes.length === 0) return {};
    [this.unsaved, this.unsavedBytes] = [[], 0];
    if (this.isKeySaved) return { notes };
    this.isKeySaved = true;
    const { attempt } = this.run;
    return { notes, key: this.keyring.seal(this.contextOf(attempt), this.keys[attempt] ?? '') };
  }

  /** The run has taken another path, where the bytes that it drew before would serve other things. */
  rekey(): void {
    if (this.isReplaying && !this.isRekeyed) this.guest?.tell({});
    this.isRekeyed = true;
  }

  /** From here on the guest's clocks are real, and its random streams are this attempt's. */
  endReplay(endedAtMs: number): void {
    if (this.isReplaying) this.guest?.tell({ endedAtMs });
    this.isReplaying = false;
  }

  private contextOf(attempt: number): string {
    return `random ${this.run.id} ${attempt}`;
  }
}

class Track {
  readonly runs: Json[] = [];
  private length = 0;

  replace(from: number, runs: Json[]): void {
    while (this.length > from) {
      const count = this.runs.pop() as number;
      const kept = Math.max(0, from - (this.length - count));
      this.length -= count - kept;
      if (kept > 0) this.runs.push(kept);
      else this.runs.pop();
    }
    runs.forEach((item, index) => {
      this.runs.push(item);
      if (index % 2 === 1) this.length += item as number;
    });
  }
}

const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) >= 0;

function isNote(note: unknown): note is Note {
  const [track, from, runs] = Array.isArray(note) ? (note as unknown[]) : [];
  return (
    typeof track === 'string' &&
    isCount(from) &&
    Array.isArray(runs) &&
    runs.length % 2 === 0 &&
    runs.every((item, index) => (index % 2 === 1 ? isCount(item) : typeof item !== 'object'))
  );
}
