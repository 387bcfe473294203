/** Does `work`, which must not throw, after each pause. Returns the function that stops it and waits for it. */
export function repeat(pauseMs: number, work: () => Promise<void>): () => Promise<void> {
  let working: Promise<void> | undefined;
  const timer = setInterval(() => {
    working ??= work().finally(() => (working = undefined));
  }, pauseMs);
  return async () => {
    clearInterval(timer);
    await working;
  };
}
