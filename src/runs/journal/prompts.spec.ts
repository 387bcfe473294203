import fc from 'fast-check';
import { Prompts, wholeBody, type Stored } from './prompts.js';

const message = (n: number) => ({ role: 'user', content: `Message ${n}: é ${`${n * 7919} `.repeat(40)}` });
const range = (from: number, to: number) => Array.from({ length: to - from }, (_, n) => message(from + n));
const TOOLS = [{ name: 'search', description: 'Finds things. '.repeat(60) }];

function storeAll(bodies: Buffer[]) {
  const prompts = new Prompts([], () => Promise.reject(new Error('There is no earlier attempt.')));
  return new Map<number, Stored>(bodies.map((body, index) => [index + 1, prompts.store(index + 1, body)]));
}

it.each<[string, (turn: number) => object]>([
  ['grows', (turn) => ({ messages: range(0, turn), tools: TOOLS })],
  ['drops its oldest messages', (turn) => ({ messages: range(Math.max(0, turn - 50), turn), tools: TOOLS })],
  ['begins with the time', (turn) => ({ system: `It is ${turn}.`, messages: range(0, turn) })],
  [
    'is one text',
    (turn) => ({
      at: turn,
      input: range(0, turn)
        .map(({ content }) => content)
        .join('\n'),
    }),
  ],
  [
    'alternates with two others',
    (turn) => ({ messages: range((turn % 3) * 1000, (turn % 3) * 1000 + Math.ceil(turn / 3)) }),
  ],
])('stores each message of a conversation that %s about once', (_, promptAt) => {
  const bodies = Array.from({ length: 200 }, (_, turn) => Buffer.from(JSON.stringify(promptAt(turn + 1))));
  const stored = storeAll(bodies);
  const bytes = [...stored.values()].reduce((sum, { body }) => sum + body.length, 0);
  expect(bytes).toBeLessThan(1.2 * JSON.stringify(range(1000, 1200)).length);
  expect(bodies.every((body, index) => wholeBody(stored, index + 1, Infinity).equals(body))).toBe(true);
});

it('gives back any series of prompts byte for byte, whole or their starts', () => {
  const part = fc.oneof(
    fc.nat(12).map((n) => JSON.stringify(message(n))),
    fc.string({ unit: 'binary' }),
  );
  const prompt = fc.array(part, { maxLength: 80, size: 'max' }).map((parts) => Buffer.from(parts.join()));
  fc.assert(
    fc.property(fc.array(prompt, { maxLength: 12 }), fc.nat(5000), (bodies, maxBytes) => {
      const stored = storeAll(bodies);
      return bodies.every(
        (body, index) =>
          wholeBody(stored, index + 1, Infinity).equals(body) &&
          wholeBody(stored, index + 1, maxBytes).equals(body.subarray(0, maxBytes)),
      );
    }),
    { seed: 1, numRuns: 60 },
  );
});
