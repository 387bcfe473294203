import { randomBytes } from 'node:crypto';

export const CALLBACKS_PATH = '/callbacks';
export const CALLBACK_ROUTE = `${CALLBACKS_PATH}/:token`;

// A token can be told by its form, in a log, an argument or an output alike. No URL encoding changes any of it.
const PREFIX = 'pawlcb_';
const TOKEN = /(pawlcb_[0-9a-f]{8})[0-9a-f]+/g;
const MASKED = /(pawlcb_[0-9a-f]{8})\[masked\]/g;

export const newCallbackToken = (): string => PREFIX + randomBytes(24).toString('hex');

/** Text, or a JSON value, with only the first few characters left of each callback's token. */
export function maskCallbacks<Value>(value: Value): Value {
  if (typeof value === 'string')
    return (value.includes(PREFIX) ? value.replace(TOKEN, '$1[masked]') : value) as Value;
  const json = typeof value === 'object' && JSON.stringify(value);
  return json && json.includes(PREFIX) ? (JSON.parse(maskCallbacks(json)) as Value) : value;
}

/** For JSON that a person has edited: the tokens that they saw masked, as they are in the original. */
export function unmaskCallbacks(edited: string, original: string): string {
  const tokens = new Map([...original.matchAll(TOKEN)].map(([token, start]) => [start, token]));
  return edited.replace(MASKED, (masked, start: string) => tokens.get(start) ?? masked);
}
