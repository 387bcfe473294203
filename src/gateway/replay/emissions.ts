import { EntryType, type CallFacts, type Entry } from '../../runs/index.js';
import { MEMBER_PREFIX } from '../call.js';

const EMIT = `${MEMBER_PREFIX}emit`;

interface Recorded {
  facts: CallFacts;
  firstEntry: Entry;
  outcome?: Entry;
}

/**
 * An agent passes a model's words on as they stream in. If its worker is lost midway, the model is asked again and may
 * say something else. So those values are provisional: a replay may repeat them in order, and where it first emits
 * something else, that replaces the rest.
 */
export class Emissions<Call extends Recorded> {
  /** Those that a later value has replaced. */
  readonly replaced = new Set<Call>();
  /** Each with its position in the run's stream. */
  readonly provisional = new Map<Call, number>();

  constructor(private readonly calls: ReadonlyMap<number, Call>) {
    const emitted = [...calls.values()].filter(
      ({ facts, outcome }) => facts.uses === EMIT && outcome?.type === EntryType.RESULT,
    );
    const standing: [Call, number][] = [];
    emitted.forEach((call, index) => {
      const { replacesFrom = Infinity } = call.facts;
      for (let last; (last = standing.at(-1)) && last[1] >= replacesFrom; standing.pop())
        this.replaced.add(last[0]);
      standing.push([call, index + 1]);
    });
    // An attempt that had the whole answer and emitted something new has confirmed all that it did not replace.
    const latestAttempt = emitted.at(-1)?.firstEntry.attempt ?? 0;
    const first = standing.findIndex(([call]) => this.restsOnLostAnswer(call, latestAttempt));
    for (const [call, position] of first === -1 ? [] : standing.slice(first))
      this.provisional.set(call, position);
  }

  /** Whether it was emitted amid an answer that had not come whole by the end of that attempt. */
  restsOnLostAnswer({ facts }: Call, attempt: number): boolean {
    return (
      facts.amid?.some((call) => (this.calls.get(call)?.outcome?.attempt ?? Infinity) > attempt) ?? false
    );
  }
}
