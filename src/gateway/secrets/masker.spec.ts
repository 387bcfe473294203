import fc from 'fast-check';
import { MASK, Masker } from './masker.js';

const CORE = 'Kx9Lm3Qz';
const anyText = fc.string({
  unit: fc.oneof(fc.string({ minLength: 1, maxLength: 1 }), fc.constantFrom('é', '😀', '\n')),
});
const secrets = fc.tuple(anyText, anyText).map(([before, after]) => `a${before}${CORE}${after}z`);
const check = (property: fc.IProperty<any>) => fc.assert(property, { seed: 1, numRuns: 300 });

const escaped = (text: string) => JSON.stringify(text).slice(1, -1);
const inAscii = (text: string) =>
  text.replace(/[^ -~]|[<>&]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

it.each<[string, (secret: string) => string]>([
  ['raw', (secret) => secret],
  ['JSON', escaped],
  ['JSON in JSON', (secret) => escaped(escaped(secret))],
  ['JSON in ASCII', (secret) => inAscii(escaped(secret)).replaceAll('/', '\\/')],
  ['a URL', encodeURIComponent],
  ['a URL in a URL', (secret) => encodeURIComponent(encodeURIComponent(secret))],
  [
    'a form',
    (secret) =>
      new URLSearchParams({ '': secret })
        .toString()
        .slice(1)
        .replace(/%../g, (code) => code.toLowerCase()),
  ],
])('masks a secret in %s', (_, encode) => {
  check(fc.property(secrets, (secret) => new Masker([secret]).text(`é ${encode(secret)}.`) === `é ${MASK}.`));
});

it('masks a secret inside base64, wherever it starts', () => {
  check(
    fc.property(
      secrets,
      fc.string(),
      fc.constantFrom('base64', 'base64url' as const),
      (secret, prefix, encoding) => {
        const around = Buffer.from(`${prefix}${secret}:tail`).toString(encoding);
        const left = new Masker([secret]).text(around).replace(MASK, '');
        return around.length - left.length >= Math.floor((Buffer.byteLength(secret) * 4) / 3) - 1;
      },
    ),
  );
});

it('masks a secret in UTF-16, a very long one, and one that holds another', () => {
  expect(new Masker([CORE]).bytes(Buffer.from(CORE, 'utf16le')).toString()).toContain(MASK);
  const long = Array.from({ length: 12_000 }, (_, index) => index).join('-');
  expect(new Masker([long]).text(long).replaceAll(MASK, '')).toBe('');
  expect(new Masker([CORE, `${CORE}-more`]).text(`${CORE}-more`)).toBe(MASK);
});

it('leaves other bytes as they are', () => {
  const bytes = Buffer.concat([Buffer.of(0xff, 0), Buffer.from(`eu ${CORE}`), Buffer.of(0x80)]);
  expect(new Masker([CORE]).bytes(bytes).toString('latin1')).toBe(`\xff\0eu ${MASK}\x80`);
});
