// The SDK's members that wait. While all of a run is waiting it is suspended, and it then starts again from the top.
import { CallError } from './errors.js';
import { callMember } from './request.js';
import { waitAt } from './waiting.js';

/** Written like one of PARAMS. */
export interface Field {
  name: string;
  type: 'string' | 'number' | 'integer' | 'boolean' | 'enum' | 'date';
  label?: string;
  help?: string;
  required?: boolean;
  default?: string | number | boolean | null;
  show_if?: object;
  required_if?: object;
  validation?: object;
}

const FREE_TEXT: Field[] = [{ name: 'answer', type: 'string', label: 'Answer', required: true }];

/** Sleeps for seconds or for months. The time is not charged to the run. */
export function sleep(seconds: number): Promise<void> {
  return waitAt('sleep', { seconds }).then(() => undefined);
}

export function sleepUntil(time: Date): Promise<void> {
  if (!(time instanceof Date) || Number.isNaN(time.getTime()))
    return Promise.reject(new CallError('ARGUMENTS_INVALID', 'sleepUntil takes a valid Date.'));
  return waitAt('sleep_until', { time: time.getTime() / 1000 }).then(() => undefined);
}

/**
 * Gives the payload of the run's next signal of this name. A timeout, in seconds, throws `CallError` with WAIT_TIMEOUT.
 * One that loses a `Promise.race` leaves its signal to the next.
 */
export function wait<Payload = unknown>(name: string, timeout?: number): Promise<Payload> {
  return waitAt('wait', { name, timeout }, { hangsUp: true });
}

/** An unguessable URL. A POST to it is a signal of this name to this run, with the body as its payload. */
export function callbackUrl(name: string): Promise<string> {
  return callMember('callback_url', { name });
}

/**
 * Gives a person's answer: an object for `fields`, and otherwise text. Throws `CallError` with APPROVAL_REJECTED if they
 * decline, and with WAIT_TIMEOUT if nobody answers within `timeout` seconds.
 */
export function ask(question: string, fields?: undefined, timeout?: number): Promise<string>;
export function ask<Answer = Record<string, string | number | boolean>>(
  question: string,
  fields: readonly Field[],
  timeout?: number,
): Promise<Answer>;
export function ask(question: string, fields?: readonly Field[], timeout?: number): Promise<unknown> {
  const asked = waitAt<{ answer?: unknown }>('ask', { question, fields: fields ?? FREE_TEXT, timeout });
  return fields ? asked : asked.then(({ answer }) => answer);
}
