import {
  EntryType,
  type CallFacts,
  type CallPlace,
  type ChainedEntry,
  type Cue,
  type Seen,
} from '../../runs/index.js';
import { Emissions } from './emissions.js';

type EntryOf<Type extends EntryType> = ChainedEntry & { type: Type };

const STRAND_IN_STEP = 'step.';

/** What the journal knows of one call. */
export interface RecordedCall {
  facts: CallFacts;
  /** Its body is the arguments as the agent gave them. */
  firstEntry: ChainedEntry;
  /** It may have reached its tool. */
  sent: boolean;
  approvalId?: string;
  decision?: EntryOf<EntryType.DECISION>;
  outcome?: EntryOf<EntryType.RESULT | EntryType.DENIAL>;
}

export type RecordedCue = Cue & { attempt: number };

/** Whether a replay will make the call again. A finished step answers for the calls inside it. */
export type Prospect = 'expected' | 'possible' | 'covered';

/** A journal, by call and by step. */
export class Recording {
  /** By number, in the order that they were first written. */
  readonly calls = new Map<number, RecordedCall>();
  readonly steps = new Map<string, EntryOf<EntryType.STEP>>();
  readonly seen: (Seen & { attempt: number })[] = [];
  readonly order: RecordedCue[] = [];
  readonly emissions: Emissions<RecordedCall>;
  /** Only that release recorded a tool's call without its headers. */
  readonly isOfFirstRelease: boolean;
  private readonly callsByKey = new Map<string, number>();

  constructor(readonly entries: readonly ChainedEntry[]) {
    for (const entry of entries) this.add(entry);
    this.isOfFirstRelease = [...this.calls.values()].some(({ firstEntry }) => {
      const { uses, headers } = firstEntry.detail as CallFacts;
      return uses.startsWith('tool.') && !headers;
    });
    this.emissions = new Emissions(this.calls);
    for (const { facts } of this.calls.values())
      this.callsByKey.set(facts.key, (this.callsByKey.get(facts.key) ?? 0) + 1);
  }

  /** Whether several calls were equal to each other. */
  isRepeated(key: string): boolean {
    return (this.callsByKey.get(key) ?? 0) > 1;
  }

  prospectOf({ facts, outcome }: RecordedCall): Prospect {
    // No step can have finished on a call that was never answered, unless it did not wait for it.
    if (!outcome && facts.step === undefined) return 'expected';
    const steps = stepsOf(facts);
    const finished = steps.filter((step) => this.isFinished(step)).length;
    return finished === 0 ? 'expected' : finished === steps.length ? 'covered' : 'possible';
  }

  /**
   * A call that was made while a step ran is `likely` when its strand was outside the step. A stream that was cut off is
   * `lost`: what the run did on hearing a part of it cannot be brought about again.
   */
  prospectOfCue({ kind, who, step, attempt }: RecordedCue): Prospect | 'likely' | 'lost' {
    if (typeof who === 'string') return step !== undefined && this.isFinished(step) ? 'covered' : 'expected';
    const call = this.calls.get(who);
    if (!call) return 'covered';
    const { emissions } = this;
    if (
      emissions.restsOnLostAnswer(call, attempt) ||
      emissions.provisional.has(call) ||
      emissions.replaced.has(call)
    )
      return 'lost';
    const prospect = this.prospectOf(call);
    if (prospect === 'expected')
      return kind === 'part' && (call.outcome?.attempt ?? Infinity) > attempt ? 'lost' : 'expected';
    const { strand, step: named } = call.facts;
    if (named !== undefined) return 'covered';
    if (strand === undefined) return 'possible';
    return !strand.startsWith(STRAND_IN_STEP) ? 'likely' : prospect;
  }

  private isFinished(step: string): boolean {
    return step.split('/').some((_, index, names) => this.steps.has(names.slice(0, index + 1).join('/')));
  }

  addSeen(seen: Seen, attempt: number): void {
    this.seen.push({ ...seen, attempt });
    const [from, cues] = seen.order ?? [Infinity, []];
    this.order.length = Math.min(this.order.length, from);
    for (const cue of cues) this.order.push({ attempt, ...cue });
  }

  private add(entry: ChainedEntry): void {
    if (entry.detail.seen) this.addSeen(entry.detail.seen, entry.attempt);
    if (entry.type === EntryType.STEP) return void this.steps.set(entry.detail.step, entry);
    if (entry.type === EntryType.RESULT || entry.type === EntryType.DECISION) {
      const call = this.calls.get(entry.detail.call);
      if (call?.facts.uses !== entry.detail.uses) return;
      if (entry.type === EntryType.DECISION) call.decision = entry;
      else if (entry.detail.unsent) call.sent = false;
      else if (!entry.detail.interrupted) call.outcome = entry;
      return;
    }
    const facts = entry.detail;
    const call = this.calls.get(facts.call) ?? { facts, firstEntry: entry, sent: false };
    this.calls.set(facts.call, Object.assign(call, { facts }));
    if (entry.type === EntryType.CALL) call.sent = true;
    else if (entry.type === EntryType.APPROVAL) call.approvalId = entry.detail.approvalId;
    else call.outcome = entry;
  }
}

const stepsOf = ({ step, during = [] }: CallPlace): string[] => (step === undefined ? during : [step]);
