import { setTimeout as delay } from 'node:timers/promises';

export const RETRY_MS = 200;

/** A server that is gone, or has no database, is what the faults are for. Any other refusal is news. */
export function unlessOutage(error: Error): void {
  if (!(error instanceof TypeError && error.cause) && !error.message.startsWith('INTERNAL_SERVER_ERROR'))
    throw error;
}

/** Repeats a request until it is answered. */
export async function insist<T>(signal: AbortSignal, request: () => Promise<T>): Promise<T> {
  for (; ; await delay(RETRY_MS)) {
    signal.throwIfAborted();
    try {
      return await request();
    } catch (error) {
      unlessOutage(error as Error);
    }
  }
}

/** A plain route's answer. A refusal is thrown in the form that GraphQL's would have. */
export async function fetchText(url: string, init: RequestInit): Promise<string> {
  const response = await fetch(url, init);
  const text = await response.text();
  if (response.ok) return text;
  throw new Error(`${response.status >= 500 ? 'INTERNAL_SERVER_ERROR' : response.status}: ${text}`);
}
