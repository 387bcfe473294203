import { EntryType, type CallFacts, type CallPlace, type ChainedEntry } from '../../runs/index.js';

type EntryOf<Type extends EntryType> = ChainedEntry & { type: Type };

/** What the journal knows of one call. */
export interface RecordedCall {
  facts: CallFacts;
  /** It may have reached its tool. */
  sent: boolean;
  overlapped: boolean;
  approvalId?: string;
  decision?: EntryOf<EntryType.DECISION>;
  outcome?: EntryOf<EntryType.RESULT | EntryType.DENIAL>;
}

/** Whether a replay will make the call again. A finished step answers for the calls inside it. */
export type Prospect = 'expected' | 'possible' | 'covered';

/** A journal, by call and by step. */
export class Recording {
  /** By number, in the order that they were first written. */
  readonly calls = new Map<number, RecordedCall>();
  readonly steps = new Map<string, EntryOf<EntryType.STEP>>();

  constructor(readonly entries: readonly ChainedEntry[]) {
    for (const entry of entries) this.add(entry);
  }

  prospectOf({ facts, outcome }: RecordedCall): Prospect {
    // No step can have finished on a call that was never answered, unless it did not wait for it.
    if (!outcome && facts.step === undefined) return 'expected';
    const steps = stepsOf(facts);
    const finished = steps.filter((step) => this.isFinished(step)).length;
    return finished === 0 ? 'expected' : finished === steps.length ? 'covered' : 'possible';
  }

  private isFinished(step: string): boolean {
    return step.split('/').some((_, index, names) => this.steps.has(names.slice(0, index + 1).join('/')));
  }

  private add(entry: ChainedEntry): void {
    if (entry.type === EntryType.STEP) return void this.steps.set(entry.detail.step, entry);
    if (entry.type === EntryType.RESULT || entry.type === EntryType.DECISION) {
      const call = this.calls.get(entry.detail.call);
      if (call?.facts.uses !== entry.detail.uses) return;
      if (entry.type === EntryType.DECISION) call.decision = entry;
      else if (entry.detail.unsent) call.sent = false;
      else if (!entry.detail.interrupted)
        Object.assign(call, { outcome: entry, overlapped: entry.detail.overlapped });
      return;
    }
    const facts = entry.detail;
    const call = this.calls.get(facts.call) ?? { facts, sent: false, overlapped: false };
    this.calls.set(facts.call, Object.assign(call, { facts }));
    call.overlapped ||= facts.prompt?.overlapped ?? false;
    if (entry.type === EntryType.CALL) call.sent = true;
    else if (entry.type === EntryType.APPROVAL) call.approvalId = entry.detail.approvalId;
    else call.outcome = entry;
  }
}

const stepsOf = ({ step, during = [] }: CallPlace): string[] => (step === undefined ? during : [step]);
