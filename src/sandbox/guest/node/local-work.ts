// Work that Node does beside the agent's code, such as reading files, ends in an order of its own. Parallel branches that
// await it on one line would go on in that order, and swap their clock readings and random values. So it is recorded.
import { builtin } from './channel.js';
import { ownerOfCallTo, placeOfCallTo } from './places.js';
import { tape, track } from './tape.js';

/** For a piece that ended first before, and whose branch has not come this far yet. */
const PATIENCE_MS = 10_000;

type Work = (this: unknown, ...args: unknown[]) => unknown;

/** The work that one place has started. Its track holds how far each piece ended from its own position. */
class Finishes {
  private started = 0;
  private readonly running = new Set<number>();
  private readonly held = new Map<number, () => void>();
  private patience?: NodeJS.Timeout;

  constructor(private readonly name: string) {}

  async inOrder(work: Promise<unknown>): Promise<unknown> {
    const number = this.started++;
    this.running.add(number);
    await Promise.allSettled([work]);
    this.running.delete(number);
    // Only once this is waiting too, or those that are released after it would go on first.
    queueMicrotask(() => this.release());
    await new Promise<void>((resolve) => this.held.set(number, resolve));
    return work;
  }

  private release(isPatient = true): void {
    clearTimeout(this.patience);
    const [{ held }, order] = [this, track(this.name)];
    for (let [first] = held.keys(); first !== undefined; [first] = held.keys()) {
      const wanted = (order.ahead ?? NaN) + order.position;
      if (this.running.has(wanted)) return;
      if (isPatient && wanted >= this.started)
        return void (this.patience = setTimeout(() => this.release(false), PATIENCE_MS));
      const next = held.has(wanted) ? wanted : first;
      order.next(() => next - order.position);
      held.get(next)?.();
      held.delete(next);
    }
  }
}

const byPlace = new Map<string, Finishes>();

function ordered(start: Work): Work {
  function work(this: unknown, ...args: unknown[]): unknown {
    const result = start.apply(this, args);
    if (!(result instanceof Promise) || !tape.opening || ownerOfCallTo(work) !== 'agent') return result;
    const name = `o${placeOfCallTo(work).name}`;
    if (!byPlace.has(name)) byPlace.set(name, new Finishes(name));
    // The promise of a subprocess also holds the process.
    return Object.assign(byPlace.get(name)!.inOrder(result), 'child' in result && { child: result.child });
  }
  return Object.defineProperties(work, Object.getOwnPropertyDescriptors(start));
}

export function patchLocalWork(): void {
  const files = builtin('node:fs/promises') as Record<string, unknown>;
  for (const [name, member] of Object.entries(files))
    if (typeof member === 'function') files[name] = ordered(member as Work);
  const util = builtin('node:util');
  const realPromisify = util.promisify;
  function promisify(original: Work): unknown {
    const promised = realPromisify(original) as Work;
    return original !== (setTimeout as unknown) && ownerOfCallTo(promisify) === 'agent'
      ? ordered(promised)
      : promised;
  }
  Object.assign(util, { promisify: Object.assign(promisify, { custom: realPromisify.custom }) });
}
