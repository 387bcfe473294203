// A promise cannot be cancelled. But a month's sleep that has lost a race must not keep its run going, and a `wait` that
// has lost one must not swallow the next signal. So the promises of waits know whether anybody still wants them.

type Settler<Value, Next> = ((value: Value) => Next | PromiseLike<Next>) | null;

export class Droppable<Value> extends Promise<Value> {
  onChange?: () => void;
  private isDropped = false;
  private source?: Droppable<unknown>;
  private readonly followers = new Set<Droppable<unknown>>();

  get isWanted(): boolean {
    return this.followers.size === 0 ? !this.isDropped : [...this.followers].some((each) => each.isWanted);
  }

  override then<Next = Value, Mended = never>(
    onValue?: Settler<Value, Next>,
    onError?: Settler<unknown, Mended>,
  ): Droppable<Next | Mended> {
    const follower = super.then(onValue, onError) as Droppable<Next | Mended>;
    follower.source = this;
    this.followers.add(follower);
    this.announce();
    return follower;
  }

  /** The same outcome for a race, and the function that says that the race is over. */
  enter(): [entry: Promise<Value>, leave: () => void] {
    let follower: Droppable<unknown> | undefined;
    const entry = new Promise<Value>((resolve, reject) => {
      follower = this.then(resolve, reject);
    });
    const leave = (): void => {
      if (follower) this.followers.delete(follower);
      this.isDropped = true;
      this.announce();
    };
    return [entry, leave];
  }

  private announce(): void {
    this.onChange?.();
    this.source?.announce();
  }
}

/** A race with no wait in it is the language's own. */
export function patchRaces(): void {
  for (const name of ['race', 'any'] as const) {
    const original = Reflect.get(Promise, name) as (this: unknown, values: unknown) => Promise<unknown>;
    Reflect.set(Promise, name, function (this: unknown, values: unknown): Promise<unknown> {
      const members: unknown[] =
        Array.isArray(values) || values instanceof Set ? [...(values as unknown[])] : [];
      if (!members.some((member) => member instanceof Droppable)) return original.call(this, values);
      const entries = members.map((member) =>
        member instanceof Droppable ? member.enter() : ([member] as const),
      );
      const race = original.call(
        this,
        entries.map(([entry]) => entry),
      );
      return race.finally(() => entries.forEach(([, leave]) => leave?.()));
    });
  }
}
