import { setTimeout as delay } from 'node:timers/promises';

/** Waits for something that no event announces to the test. */
export async function until<T>(read: () => T | Promise<T>, timeoutMs = 60_000): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await delay(20)) {
    const found = await read();
    if (found) return found;
  }
  throw new Error(`Gave up waiting for ${read}`);
}
