/** Each step of niceness gives a process a fifth less of a busy processor. */
const STEP = 1.25;
/** Few of a crowd's runs compute at one time, so they are not weighed as though all did. */
const MOST_NICENESS = 10;

/** Weighs runs so that an agent with many gets little more of the processors than one with few. */
export class ProcessorShares {
  private readonly underWay = new Map<string, number>();

  async during<T>(agent: string, run: (niceness: number) => Promise<T>): Promise<T> {
    const count = this.change(agent, 1);
    try {
      return await run(Math.min(MOST_NICENESS, Math.round(Math.log(count) / Math.log(STEP))));
    } finally {
      this.change(agent, -1);
    }
  }

  private change(agent: string, by: number): number {
    const count = (this.underWay.get(agent) ?? 0) + by;
    if (count > 0) this.underWay.set(agent, count);
    else this.underWay.delete(agent);
    return count;
  }
}
