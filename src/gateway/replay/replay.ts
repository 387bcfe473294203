import type { CallFacts } from '../../runs/index.js';
import type { WaitingRoom } from '../session/waiting-room.js';
import type { RecordedCall, Recording } from './recording.js';

/** A call that has just been made, before it has a number. */
export type Probe = Omit<CallFacts, 'call'>;

/** The agent did not do what it did before. */
export class Divergence extends Error {
  constructor(what: string) {
    super(
      `${what} A run resumes by running again from its start, so it has to make the same calls. ` +
        'Put clocks, random values and other input that changes inside step(), and give parallel steps their own names.',
    );
  }
}

/** How long a prompt that is worded anew waits, to see whether it is one of several at once. */
const SIBLING_WAIT_MS = 250;

/** Matches an attempt's calls with those that earlier attempts recorded, each of them once. */
export class Replay {
  private readonly byKey = new Map<string, RecordedCall[]>();
  /** Made while steps were open that have since finished, by a caller that could not say if it was inside them. */
  private readonly doubtful = new Map<string, RecordedCall[]>();
  private readonly taken = new Set<RecordedCall>();
  // What has not been asked for yet, in the order recorded.
  private readonly expected = new Set<RecordedCall>();
  private readonly owed = new Set<RecordedCall>();
  private readonly possiblyOwed = new Set<RecordedCall>();
  private readonly prompts = new Set<RecordedCall>();

  constructor(
    recording: Recording,
    private readonly room: WaitingRoom,
    private readonly patienceMs: number,
  ) {
    for (const call of recording.calls.values()) {
      const { key, step, binding, prompt } = call.facts;
      const prospect = recording.prospectOf(call);
      const index = prospect === 'covered' && step === undefined ? this.doubtful : this.byKey;
      if (!index.get(key)?.push(call)) index.set(key, [call]);
      if (prospect === 'possible' && binding) this.possiblyOwed.add(call);
      if (prospect !== 'expected') continue;
      this.expected.add(call);
      if (binding) this.owed.add(call);
      if (prompt) this.prompts.add(call);
    }
  }

  get caughtUp(): boolean {
    return this.expected.size === 0;
  }

  /** The earliest recorded call with the same step, operation and arguments. */
  take(probe: Probe): RecordedCall | undefined {
    // Ahead of calls that are still expected, it cannot be a new call that comes after those steps.
    return (
      this.takeFirst(this.byKey, probe) ?? (this.caughtUp ? undefined : this.takeFirst(this.doubtful, probe))
    );
  }

  /** For a model call that matched nothing, as a prompt that holds the time never does. Undefined if it is new. */
  async takeNextPrompt(probe: Probe, isAlone: () => boolean): Promise<RecordedCall | undefined> {
    const [next] = this.prompts;
    if (!next) return undefined;
    const { step, prompt } = next.facts;
    if (!next.overlapped && step === probe.step && prompt?.lane === probe.prompt?.lane) {
      if (prompt?.timelessKey === probe.prompt?.timelessKey) return this.mark(next);
      await this.room.until(() => !isAlone(), SIBLING_WAIT_MS);
      if (isAlone() && !this.taken.has(next)) return this.mark(next);
    }
    if (await this.waitFor(this.prompts)) return undefined;
    throw new Divergence(
      `A call to ${probe.uses} has a new prompt, and it is not clear which recorded one it stands for.`,
    );
  }

  /** Holds a new side effect until every recorded one has been asked for. Says whether it had to wait. */
  async holdBack({ uses, key, during = [] }: Probe): Promise<boolean> {
    const waits = this.owed.size > 0;
    if (!(await this.waitFor(this.owed))) {
      throw new Divergence(`It called ${uses} in a new way, and not ${this.describeOwed()}.`);
    }
    const repeats = during.length === 0 && this.doubtful.get(key)?.some((call) => !this.taken.has(call));
    const replaces = [...this.possiblyOwed].some(
      ({ facts }) => facts.uses === uses && facts.during?.some((step) => during.includes(step)),
    );
    if (!repeats && !replaces) return waits;
    throw new Divergence(
      `It is not clear whether this call to ${uses} is one that it made while a step was running.`,
    );
  }

  /** A result that ignores something that the run has done would be a wrong one. */
  findDebt(): Divergence | null {
    return this.owed.size > 0 ? new Divergence(`It ended, and never called ${this.describeOwed()}.`) : null;
  }

  private describeOwed(): string {
    const [first] = this.owed;
    return `${first?.facts.uses} as it did before (call ${first?.facts.call} in its journal)`;
  }

  /** False once the replay has stood still for too long. */
  private async waitFor(calls: ReadonlySet<RecordedCall>): Promise<boolean> {
    while (calls.size > 0) {
      const progress = this.taken.size;
      if (!(await this.room.until(() => this.taken.size > progress, this.patienceMs))) return false;
    }
    return true;
  }

  private takeFirst(index: Map<string, RecordedCall[]>, { key }: Probe): RecordedCall | undefined {
    const calls = index.get(key) ?? [];
    for (let call = calls.shift(); call; call = calls.shift()) {
      if (!this.taken.has(call)) return this.mark(call);
    }
    return undefined;
  }

  private mark(call: RecordedCall): RecordedCall {
    this.taken.add(call);
    for (const calls of [this.expected, this.owed, this.possiblyOwed, this.prompts]) calls.delete(call);
    this.room.wake();
    return call;
  }
}
