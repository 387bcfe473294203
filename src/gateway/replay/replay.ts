import type { WaitingRoom } from '../attempt/waiting-room.js';
import { Divergence } from './divergence.js';
import { meaningOf, type Probe } from './probe.js';
import type { RecordedCall, Recording } from './recording.js';

type Index = Map<string, Set<RecordedCall>>;

/** Matches an attempt's calls with those that earlier attempts recorded: each of them once, and only with its equal. */
export class Replay {
  /** The run has made a call in place of one that was recorded. */
  hasDiverged = false;

  // Each holds what has not been asked for yet, in the order recorded.
  private readonly byKey: Index = new Map();
  /** Made while steps were open that have since finished, by a caller that could not say if it was inside them. */
  private readonly doubtful: Index = new Map();
  private readonly byTimelessKey: Index = new Map();
  private readonly expected = new Set<RecordedCall>();
  private readonly owed = new Set<RecordedCall>();
  private readonly possiblyOwed = new Set<RecordedCall>();
  /** Emitted values that need not come again, with their positions. Only the first can be taken. */
  private readonly provisional = new Map<RecordedCall, number>();
  private hasReleasedCalls = false;
  private tooLarge?: string;
  private taken = 0;
  private hasEnded = false;
  /** The first call that matched nothing, which is where a run that never gets to a side effect went astray. */
  private stranger?: Divergence['mismatch'];

  constructor(
    private readonly recording: Recording,
    private readonly room: WaitingRoom,
    private readonly patienceMs: number,
  ) {
    for (const call of recording.calls.values()) {
      const { key, step, binding, prompt, uses, headers } = call.facts;
      this.hasReleasedCalls ||= !headers && /^(tool\.|model|\/tools\/)/.test(uses);
      if (!headers && uses.startsWith('/tools/')) this.tooLarge = call.outcome?.detail.error?.message;
      const prospect = recording.prospectOf(call);
      if (recording.emissions.replaced.has(call)) continue;
      file(prospect === 'covered' && step === undefined ? this.doubtful : this.byKey, key, call);
      const position = prospect === 'expected' && recording.emissions.provisional.get(call);
      if (position) {
        this.provisional.set(call, position);
        continue;
      }
      if (prospect === 'possible' && binding) this.possiblyOwed.add(call);
      if (prospect !== 'expected') continue;
      this.expected.add(call);
      if (binding) this.owed.add(call);
      if (prompt) file(this.byTimelessKey, prompt.timelessKey, call);
    }
  }

  get caughtUp(): boolean {
    return this.expected.size === 0;
  }

  /** A run that has taken another path may never ask for the other reads, so its side effects are all that count. */
  endIfDone(): boolean {
    return (this.hasEnded ||= this.caughtUp || (this.hasDiverged && !this.owes));
  }

  /** The earliest recorded call with the same step, operation, arguments and headers. Of several, the one of its strand. */
  take(probe: Probe): RecordedCall | undefined {
    const { key, strand } = probe.facts;
    return this.takeEqual(
      probe,
      ({ facts }) => !this.recording.isRepeated(key) || (facts.strand ?? strand) === strand,
    );
  }

  takeFromAnyStrand(probe: Probe): RecordedCall | undefined {
    return this.takeEqual(probe, () => true) ?? this.takeButForTimes(probe);
  }

  /** For a call that matches nothing. True if it comes in place of one that was recorded, and not after them all. */
  noteStranger(probe: Probe): true | undefined {
    if (this.caughtUp || this.hasEnded) return undefined;
    this.stranger ??= { probe, unasked: [...this.expected] };
    this.hasDiverged = true;
    return true;
  }

  /** Holds a new side effect until every recorded one has been asked for. Says whether it had to wait. */
  async holdBack(probe: Probe): Promise<boolean> {
    const { uses, key, during = [] } = probe.facts;
    const waits = this.owes;
    while (this.owes) {
      const progress = this.taken;
      if (await this.room.until(() => this.taken > progress, this.patienceMs / 2)) continue;
      const message = `It called ${uses} in a new way, and not ${this.describeOwed()}.`;
      throw new Divergence(message, { probe, unasked: [...this.owed] });
    }
    const repeats = during.length === 0 && this.doubtful.get(key)?.size;
    const replaces = [...this.possiblyOwed].some(
      ({ facts }) => facts.uses === uses && facts.during?.some((step) => during.includes(step)),
    );
    if (!repeats && !replaces) return waits;
    throw new Divergence(
      `It is not clear whether this call to ${uses} is one that it made while a step was running.`,
    );
  }

  /** For a new value in the run's stream, or its end. Gives the position from which it replaces provisional ones, if any. */
  retractProvisional(): number | undefined {
    const [position] = this.provisional.values();
    for (const call of this.provisional.keys()) this.byKey.get(call.facts.key)?.delete(call);
    this.provisional.clear();
    return position;
  }

  /** A result that ignores something that the run has done would be a wrong one. */
  findDebt(): Divergence | null {
    if (!this.owes) return null;
    const astray = this.stranger
      ? ` It first went another way at a call to ${this.stranger.probe.facts.uses}.`
      : '';
    return new Divergence(`It ended, and never called ${this.describeOwed()}.${astray}`, this.stranger);
  }

  private get owes(): boolean {
    return this.owed.size > 0;
  }

  private describeOwed(): string {
    const [first] = this.owed;
    return `${first?.facts.uses} as it did before (call ${first?.facts.call} in its journal)`;
  }

  private takeEqual(
    { facts, releasedKeys }: Probe,
    isFit: (call: RecordedCall) => boolean,
  ): RecordedCall | undefined {
    const former = (this.hasReleasedCalls && releasedKeys?.(this.tooLarge)) || [];
    const [next] = this.provisional.keys();
    // Ahead of calls that are still expected, it cannot be a new call that comes after those steps.
    for (const index of this.caughtUp ? [this.byKey] : [this.byKey, this.doubtful]) {
      for (const key of [facts.key, ...former]) {
        for (const call of index.get(key) ?? []) {
          if (call !== next && this.provisional.has(call)) continue;
          const { headers } = call.facts;
          const isEqual =
            !headers || (key === facts.key && meaningOf(headers) === meaningOf(facts.headers ?? {}));
          if (isEqual && isFit(call)) return this.mark(call);
        }
      }
    }
    return undefined;
  }

  /** The first release recorded no clock readings, so a prompt of its that holds the time cannot be made again. */
  private takeButForTimes({ timelessKey }: Probe): RecordedCall | undefined {
    const [only, another] =
      (this.byTimelessKey.size > 0 && timelessKey && this.byTimelessKey.get(timelessKey())) || [];
    return only && !another ? this.mark(only) : undefined;
  }

  private mark(call: RecordedCall): RecordedCall {
    const { key, prompt, anew = false } = call.facts;
    const indexed = [
      this.byKey.get(key),
      this.doubtful.get(key),
      prompt && this.byTimelessKey.get(prompt.timelessKey),
    ];
    for (const calls of [...indexed, this.expected, this.owed, this.possiblyOwed, this.provisional])
      calls?.delete(call);
    this.hasDiverged ||= anew;
    this.taken++;
    this.room.wake();
    return call;
  }
}

function file(index: Index, key: string, call: RecordedCall): void {
  index.set(key, (index.get(key) ?? new Set<RecordedCall>()).add(call));
}
