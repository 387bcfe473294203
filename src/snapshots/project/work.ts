import { setImmediate as nextTurn } from 'node:timers/promises';

const TURN_MS = 10;

/** A pure computation that yields wherever it may be paused. */
export type Work<T = void> = Generator<void, T>;

export function finish<T>(work: Work<T>): T {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** Lets the process serve others in between, so that a large project holds up nobody's run. */
export async function finishInTurns<T>(work: Work<T>): Promise<T> {
  for (let began = performance.now(); ;) {
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() - began < TURN_MS) continue;
    await nextTurn();
    began = performance.now();
  }
}
