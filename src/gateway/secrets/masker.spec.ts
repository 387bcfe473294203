import fc from 'fast-check';
import { MASK } from './forms.js';
import { Masker } from './masker.js';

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
  expect(new Masker([CORE]).bytes(Buffer.from(`é ${CORE}.`, 'utf16le')).toString('utf16le')).toBe(
    `é ${MASK}.`,
  );
  const long = Array.from({ length: 12_000 }, (_, index) => index).join('-');
  expect(new Masker([long]).text(long).replaceAll(MASK, '')).toBe('');
  expect(new Masker([CORE, `${CORE}-more`]).text(`${CORE}-more`)).toBe(MASK);
});

it('leaves other bytes as they are', () => {
  const bytes = Buffer.concat([Buffer.of(0xff, 0), Buffer.from(`eu ${CORE}`), Buffer.of(0x80)]);
  expect(new Masker([CORE]).bytes(bytes).toString('latin1')).toBe(`\xff\0eu ${MASK}\x80`);
});

describe('JSON', () => {
  const masked = (secret: string, json: string, type = 'application/json') => {
    const masker = new Masker([secret]);
    return [masker.bytes(Buffer.from(json), type).toString(), masker.count];
  };

  it.each([
    [
      '1234',
      '{"pin": 1234, "total": 91234.50, "said": "é 1234"}',
      '{"pin": "[masked]", "total": 91234.50, "said": "é [masked]"}',
      2,
    ],
    ['1234', '1234', '"[masked]"', 1],
    ['1234', '["\\u1234", 12345678901234567891]', '["\\u1234", 12345678901234567891]', 0],
    ['nice', '["thin\\nice", "nice"]', '["thin\\nice", "[masked]"]', 1],
    ['true', '[true, false]', '["[masked]", false]', 1],
    ['1234', '{"text": "{\\"pin\\":1234}"}', '{"text": "{\\"pin\\":\\"[masked]\\"}"}', 1],
    ['1234', '{"a":1234}\n{"a":1}\n', '{"a":"[masked]"}\n{"a":1}\n', 1],
    ['1234567890123456', '[-91234567890123456.5]', '["[masked]"]', 1],
    ['{"key":"Kx9Lm3Qz"}', '[{"key":"Kx9Lm3Qz"},1]', '[{"[masked]":"[masked]"},1]', 2],
    ['Kx9Lm3Qz\\nKx9Lm3Qz', '["Kx9Lm3Qz\\nKx9Lm3Qz"]', '["[masked]"]', 1],
  ])('with the secret %s, %s becomes %s', (secret, json, expected, count) => {
    expect(masked(secret, json)).toEqual([expected, count]);
  });

  it('stays valid in an event stream, and other text gets no quotes', () => {
    expect(masked('1234', 'id: 1234\ndata: {"pin":1234}\n\n', 'text/event-stream')).toEqual([
      'id: [masked]\ndata: {"pin":"[masked]"}\n\n',
      2,
    ]);
    expect(masked('1234', '[info] pin 1234', 'text/plain')).toEqual(['[info] pin [masked]', 1]);
  });

  it('stays valid whichever part of it is a secret', () => {
    check(
      fc.property(
        fc.json({ stringUnit: 'grapheme' }),
        fc.nat(),
        fc.integer({ min: 4, max: 24 }),
        (value, at, length) => {
          const json = `[${value}, "\\n\\"\\\\\\u00e9", 1.5e+10]`;
          const secret = [...json]
            .slice(at % (json.length >> 1))
            .slice(0, length)
            .join('');
          fc.pre(secret.trim().length >= 4);
          JSON.parse(masked(secret, json)[0] as string);
        },
      ),
    );
  });
});
