import { encodeArguments, post } from './request.js';

let latest: Promise<unknown> = Promise.resolve();

/**
 * Appends a JSON value to the run's stream, which is apart from its log. A resumed run does not emit it again.
 * Values keep their order even when they are not awaited.
 */
export async function emit(value: unknown): Promise<void> {
  const body = encodeArguments('emit', { value: value ?? null });
  const sent = latest.then(() => post('/sdk/emit', body));
  latest = sent.catch(() => undefined);
  await sent;
}

/** A step must not end ahead of its values, since a resumed run skips it. */
export const whenEmitted = (): Promise<unknown> => latest;
