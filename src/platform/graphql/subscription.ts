/** Subscription options for a resolver whose iterator yields the field's own value. */
export const yielded = (description: string) => ({ description, resolve: (value: unknown) => value });

/**
 * Lets a subscription end while its generator waits. A generator's own `return` queues behind
 * the pending read, which may never finish.
 */
export function abortable<T>(open: (signal: AbortSignal) => AsyncGenerator<T>): AsyncIterableIterator<T> {
  const unsubscribed = new AbortController();
  const generator = open(unsubscribed.signal);
  const done = { done: true, value: undefined } as const;
  return {
    next: () =>
      generator.next().catch((error: unknown) => {
        if (unsubscribed.signal.aborted) return done;
        throw error;
      }),
    return: () => {
      unsubscribed.abort();
      return generator.return(undefined);
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
