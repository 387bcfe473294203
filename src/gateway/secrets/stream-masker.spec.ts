import fc from 'fast-check';
import { Masker } from './masker.js';
import { StreamMasker } from './stream-masker.js';

const SECRETS = ['tok/en"of-some-length', '12345678901234567', 'line one of a key\nline two of a key'];

const item = fc.oneof(
  fc.constantFrom(...SECRETS, 'é😀\\', '\n'),
  fc.nat(9000).map((length) => 'x'.repeat(length)),
);
const text = fc.array(item, { maxLength: 12 }).map((items) => items.join(' '));
const value = fc.array(fc.oneof(text, fc.constant(true), fc.constant('NUMBER')), {
  minLength: 4,
  maxLength: 8,
});
const bodies = fc.oneof(
  text.map((body) => ({ type: 'text/plain', body })),
  fc.tuple(value, fc.nat(1)).map(([list, indent]) => ({
    type: 'application/json',
    body: JSON.stringify(list, null, indent).replaceAll('"NUMBER"', SECRETS[1]!),
  })),
);

it('masks a body in pieces as it would the whole, wherever it is cut', () => {
  const property = fc.property(
    bodies,
    fc.integer({ min: 700, max: 9000 }),
    fc.boolean(),
    ({ type, body }, size, all) => {
      const secrets = all ? SECRETS : SECRETS.slice(0, 2);
      const content = Buffer.from(body);
      const stream = new StreamMasker(new Masker(secrets), type);
      const pieces: Buffer[] = [];
      for (let at = 0; at < content.length; at += size) {
        stream.push(content.subarray(at, at + size));
        pieces.push(stream.take());
        expect(stream.pendingBytes).toBeLessThan(21_000);
      }
      expect(
        Buffer.concat([...pieces, stream.take(true)]).equals(new Masker(secrets).bytes(content, type)),
      ).toBe(true);
    },
  );
  fc.assert(property, { seed: 7, numRuns: 150, endOnFailure: true });
});
