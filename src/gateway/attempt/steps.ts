import { EntryType, type CallPlace, type Journals } from '../../runs/index.js';
import { callError } from '../call.js';
import { Divergence } from '../replay/divergence.js';
import type { AttemptState } from './attempt-state.js';

const MAX_NAME_LENGTH = 200;
const MAX_DEPTH = 32;

interface OpenStep {
  /** Such as `draft/fetch#2`: the second `fetch` inside `draft`. */
  path: string;
  /** The path without its own occurrence number. */
  family: string;
  parent?: OpenStep;
  /** Another step of its name ran at the same time, so only luck numbered them. */
  raced: boolean;
}

/** Either the step is to be run, and `end` takes this handle, or its value is known. */
export type Begun = { handle: number } | { value: Buffer };

type StepSource = Pick<AttemptState, 'recording' | 'ledger' | 'lifetime' | 'guard' | 'record'> & {
  services: { journals: Pick<Journals, 'bodyOf'> };
};

/** The steps of one attempt. A step runs once, and after that the journal gives its value. */
export class Steps {
  /** The first that this attempt did not run, since it had finished before. */
  firstSkipped?: string;
  private readonly occurrences = new Map<string, number>();
  private readonly open = new Map<number, OpenStep>();
  private lastHandle = 0;

  constructor(private readonly state: StepSource) {}

  /** For a caller that is in the step with this handle. One that has none may be in any that is open. */
  placeOf(handle?: number): CallPlace {
    const named = this.open.get(handle ?? 0);
    if (named) return { step: named.path };
    const steps = [...this.open.values()];
    const parents = new Set(steps.map(({ parent }) => parent));
    const during = steps.filter((step) => !parents.has(step)).map(({ path }) => path);
    return during.length > 0 ? { during } : {};
  }

  begin(name: unknown, parentHandle?: number): Promise<Begun> {
    const { recording, services, ledger, lifetime } = this.state;
    return this.state.guard(async () => {
      const step = this.next(name, this.open.get(parentHandle ?? 0));
      const recorded = recording.steps.get(step.path);
      if (recorded?.detail.raced)
        throw new Divergence(
          `Several steps named "${step.family}" ran at the same time. Give each a name of its own.`,
        );
      if (recorded) this.firstSkipped ??= step.path;
      if (recorded) return { value: await services.journals.bodyOf(recorded) };
      const pastLimit = ledger.countCall();
      if (pastLimit) throw lifetime.fail('BUDGET_EXCEEDED', pastLimit);
      for (const other of this.open.values()) {
        if (other.family === step.family) other.raced = step.raced = true;
      }
      this.open.set(++this.lastHandle, step);
      return { handle: this.lastHandle };
    });
  }

  /** With no value the step has failed, and a replay runs it again. */
  async end(handle: number, value: Buffer | null): Promise<void> {
    const step = this.open.get(handle);
    this.open.delete(handle);
    if (!step || !value) return;
    const detail = { step: step.path, ...(step.raced && { raced: true }) };
    await this.state.guard(() => this.state.record({ type: EntryType.STEP, detail }, value));
  }

  private next(name: unknown, parent?: OpenStep): OpenStep {
    if (typeof name !== 'string' || name.length === 0 || name.length > MAX_NAME_LENGTH) {
      throw callError('ARGUMENTS_INVALID', `A step's name is text of 1 to ${MAX_NAME_LENGTH} characters.`);
    }
    if (parent && parent.path.split('/').length >= MAX_DEPTH) {
      throw callError('LIMIT_EXCEEDED', `Steps can be nested ${MAX_DEPTH} deep.`);
    }
    const family = (parent ? `${parent.path}/` : '') + name.replace(/[%/#]/g, encodeURIComponent);
    const occurrence = (this.occurrences.get(family) ?? 0) + 1;
    this.occurrences.set(family, occurrence);
    return { path: occurrence === 1 ? family : `${family}#${occurrence}`, family, parent, raced: false };
  }
}
