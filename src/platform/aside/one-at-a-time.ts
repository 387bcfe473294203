/** Does each owner's work in order, so that one owner cannot take all of a pool. */
export class OneAtATime {
  private readonly last = new Map<string, Promise<unknown>>();

  run<T>(owner: string, work: () => Promise<T>): Promise<T> {
    const result = (this.last.get(owner) ?? Promise.resolve()).then(work);
    const leave = (): boolean => this.last.get(owner) === ended && this.last.delete(owner);
    const ended: Promise<unknown> = result.then(leave, leave);
    this.last.set(owner, ended);
    return result;
  }
}
