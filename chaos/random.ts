import { createHash } from 'node:crypto';

/** A seeded stream of choices. Each actor has its own, so one's timing cannot change another's choices. */
export class Random {
  private drawn = 0;

  constructor(private readonly seed: string) {}

  fork(name: string): Random {
    return new Random(`${this.seed}/${name}`);
  }

  /** From 0 up to `bound`, which is left out. */
  below(bound: number): number {
    return createHash('sha256').update(`${this.seed}#${this.drawn++}`).digest().readUInt32BE() % bound;
  }

  percent(chance: number): boolean {
    return this.below(100) < chance;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)]!;
  }

  shuffled<T>(items: readonly T[]): T[] {
    const rest = [...items];
    return items.flatMap(() => rest.splice(this.below(rest.length), 1));
  }
}
