import { z } from 'zod';
import { findLossyJson } from '../../platform/index.js';
import type { RunState } from '../../runs/index.js';
import { parseJson } from '../call.js';
import { member, type Member } from './member.js';

const MAX_KEY_LENGTH = 400;

const prefix = z
  .string('It has to be text.')
  .max(MAX_KEY_LENGTH, `It can have ${MAX_KEY_LENGTH} characters.`)
  .regex(/^[^\0\p{Surrogate}\u{10FFFF}]*$/u, 'It cannot hold a NUL, half a surrogate pair or U+10FFFF.');
const key = prefix.min(1, 'It cannot be empty.');
/** A value travels as JSON text, so that it is read back exactly as it was written. */
const json = z.string().refine((text) => !findLossyJson(parseJson(text), 'value', { largeNumbers: true }), {
  message: 'It is not JSON, or has more than a million parts.',
});

/** `state.get` and its like, or the same for `session`. A guest's `update` is a `get`, and then `swap` until one holds. */
export function stateMembers(state: RunState, name: 'state' | 'session'): Record<string, Member> {
  const of = name === 'state' ? 'agent' : 'session';
  return {
    [`${name}.get`]: member({
      args: z.strictObject({ key }),
      changes: false,
      answer: ({ key }, { run, commit }) => commit((tx) => state.get(tx, { run, of }, key)),
    }),
    [`${name}.list`]: member({
      args: z.strictObject({ prefix, after: prefix }),
      changes: false,
      answer: ({ prefix, after }, { run, commit }) =>
        commit((tx) => state.list(tx, { run, of }, prefix, after)),
    }),
    [`${name}.set`]: member({
      args: z.strictObject({ key, json }),
      changes: true,
      answer: ({ key, json }, { run, commit }) =>
        commit((tx) => state.set(tx, { run, of }, key, json).then(() => null)),
    }),
    [`${name}.delete`]: member({
      args: z.strictObject({ key }),
      changes: true,
      answer: ({ key }, { run, commit }) =>
        commit((tx) => state.set(tx, { run, of }, key, null).then(() => null)),
    }),
    [`${name}.swap`]: member({
      args: z.strictObject({ key, tag: z.string().nullable(), json }),
      changes: true,
      answer: ({ key, tag, json }, { run, commit }) =>
        commit((tx) => state.swap(tx, { run, of }, key, tag, json)),
    }),
  };
}
