import { callMember } from './request.js';
import { waitAt } from './waiting.js';

/** Each holds a connection. The others are asked for as these are answered. */
const MAX_RESULTS_AT_ONCE = 250;

const inLine: (() => void)[] = [];
let asking = 0;

/** A run that this one has started. `new Child(id)` makes one again from an id that a step has returned. */
export class Child<Output = unknown> {
  constructor(readonly id: string) {}

  /** Waits for its end. Gives its output, or throws its error as `CallError`. */
  result(): Promise<Output> {
    const after = asking++ < MAX_RESULTS_AT_ONCE ? undefined : new Promise<void>((go) => inLine.push(go));
    const onEnd = (): void => {
      asking--;
      inLine.shift()?.();
    };
    return waitAt('result', { id: this.id }, { after, onEnd });
  }
}

/** Starts a run of one of the Agent's `agents`, and does not wait for it. A resumed run does not start it again. */
export async function start<Output = unknown>(agent: string, params: object = {}): Promise<Child<Output>> {
  return new Child(await callMember<string>('start', { agent, params }));
}
