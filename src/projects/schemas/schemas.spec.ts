import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { faultsOf, projectOf } from '../../../test/support/project.js';
import { LoopShare } from '../../platform/pure.js';
import { hydrateProject } from '../compiler/compile.js';
import { compileCheck } from './compile-check.js';
import { link } from './link.js';
import { narrows } from './narrows.js';
import { SchemaValidator } from './schema-validator.js';

const SUBJECT = { code: 'BAD', name: 'value' };
const pinned = (schema: unknown, others: Record<string, unknown> = {}) =>
  hydrateProject(
    projectOf(
      { agents: { a: { input: { schema: './schemas/root.json' } } } },
      Object.fromEntries(
        Object.entries({ 'schemas/root.json': schema, ...others }).map(([path, value]) => [
          path,
          JSON.stringify(value),
        ]),
      ),
    ),
  );
const problems = async (snapshot: ReturnType<typeof pinned>, value: any) =>
  (await snapshot.validator.check('./schemas/root.json', value, SUBJECT)).map(({ message }) => message);

it('captures the files that a schema refers to, and makes one document of them', async () => {
  const snapshot = pinned(
    {
      $id: 'https://example.com/root.json',
      properties: { home: { $ref: '../shared/a b.json#/$defs/address' }, next: { $ref: '#' } },
    },
    {
      'shared/a b.json': {
        $defs: {
          address: { required: ['zip'], properties: { zip: { $ref: '#zip' } } },
          z: { $anchor: 'zip', $ref: 'zip.json' },
        },
      },
      'shared/zip.json': { type: 'string' },
      'shared/unused.json': {},
    },
  );
  expect(Object.keys(snapshot.schemas)).toEqual([
    './schemas/root.json',
    'shared/a b.json',
    'shared/zip.json',
  ]);
  expect(await problems(snapshot, { home: { zip: '1' } })).toEqual([]);
  expect(await problems(snapshot, { home: {}, next: { home: { zip: 1 } } })).toEqual([
    'value.home.zip is required.',
    'value.next.home.zip must be string.',
  ]);
  expect(snapshot.validator.document('./schemas/root.json')).toMatchObject({
    properties: { home: { $ref: '#/$defs/address' } },
    $defs: { address: { required: ['zip'] } },
  });
});

it.each<[string, object, unknown, unknown]>([
  ['2020-12 by default', { prefixItems: [{ type: 'string' }], items: false }, ['a'], ['a', 'b']],
  [
    '2019-09',
    {
      $schema: 'https://json-schema.org/draft/2019-09/schema',
      items: [{ type: 'string' }],
      unevaluatedItems: false,
    },
    ['a'],
    ['a', 1],
  ],
  [
    'draft 7',
    {
      $schema: 'http://json-schema.org/draft-07/schema#',
      $ref: '#/definitions/a',
      definitions: { a: { items: [{ type: 'string' }] } },
    },
    ['a', 1],
    [1],
  ],
  [
    'draft 4',
    { $schema: 'http://json-schema.org/draft-04/schema#', minimum: 1, exclusiveMinimum: true },
    2,
    1,
  ],
  [
    'two patterns',
    { properties: { a: { pattern: '^\\p{L}+$' }, b: { pattern: '^\\u0062' } } },
    { a: 'é', b: 'b' },
    { a: 'é', b: 'é' },
  ],
  ['a pattern that would backtrack', { pattern: '^(a+)+$' }, 'aaa', `${'a'.repeat(50_000)}!`],
  ['formats', { format: 'date' }, '2028-02-29', '2027-02-29'],
  ['a million in cents', { multipleOf: 0.01 }, 1234567.89, 1234567.891],
  ['large even numbers', { multipleOf: 2 }, 2 ** 52, 2 ** 52 + 1],
  ['nearly nothing', { multipleOf: 1 }, 0, 1e-10],
  ['unique items of cut text', { uniqueItems: true }, ['\ud800', '\ud801'], ['\ud800', '\ud800']],
  [
    'patterns beside a choice',
    {
      patternProperties: { '^a': { type: 'number' } },
      anyOf: [{ properties: { a: false } }, { required: ['a'] }],
    },
    { a: 1 },
    { a: 'x' },
  ],
  ['cents', { multipleOf: 0.01 }, 19.99, 19.995],
  [
    'unique items',
    { uniqueItems: true },
    Array.from({ length: 50_000 }, (_, id) => ({ id })),
    [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
    ],
  ],
  ['inherited names', { required: ['constructor'] }, { constructor: 1 }, {}],
  ['a schema that says it is async', { $async: true, type: 'string' }, 'a', 1],
  ['data that looks like a reference', { const: { $ref: 'nowhere' } }, { $ref: 'nowhere' }, {}],
])('checks %s', async (_, schema, good, bad) => {
  const snapshot = pinned(schema);
  expect(await problems(snapshot, good)).toEqual([]);
  expect(await problems(snapshot, bad)).toEqual([expect.not.stringContaining('cannot be checked')]);
});

const doubling = Object.fromEntries(
  Array.from({ length: 40 }, (_, n) => [
    `d${n}`,
    { allOf: [1, 2].map(() => ({ $ref: `#/$defs/d${n + 1}` })) },
  ]),
);

it.each<[string, unknown]>([
  ['is an object, true or false', []],
  ['values: array, boolean', { type: 'strnig' }],
  ['must name one of', { $schema: 'https://example.com/mine' }],
  ['Nothing is ever fetched', { $ref: 'https://example.com/other.json' }],
  ['leads to no schema', { $ref: '../../outside.json' }],
  ['leads to no schema', { $ref: '#/$defs/gone' }],
  [
    'go round in a circle',
    { properties: { a: { $ref: '#/$defs/a' } }, $defs: { a: { anyOf: [{ $ref: '#/$defs/a' }] } } },
  ],
  ['multiply to more than', { $ref: '#/$defs/d0', $defs: { ...doubling, d40: true } }],
  ['made of more than', { anyOf: Array(10_001).fill(true) }],
  ['hold more than', { $defs: { unused: { anyOf: Array(100_000).fill(true) } } }],
  ['no look-around', { pattern: '(?=a)' }],
  ['Dynamic references', { $dynamicRef: '#a' }],
])('refuses a schema at apply: %s', (message, schema) => {
  expect(faultsOf(() => pinned(schema))).toMatchObject([
    { message: expect.stringContaining(message), file: expect.any(String) },
  ]);
});

it.each([
  '{\n\t"type": "object",\n\t"required": "id"\n}',
  '{\n  "type": "object",\n  "required": ["id",]\n}',
  '{\n  "type": "object",\n  // A comment\n}',
  '{\n  "type": "object",\n  "required": [\n',
])('names the line at fault in %j', (text) => {
  const files = projectOf({ agents: { a: { input: { schema: 'in.json' } } } }, { 'in.json': text });
  expect(faultsOf(() => hydrateProject(files))).toMatchObject([
    { code: 'SCHEMA_INVALID', file: 'in.json', line: 3 },
  ]);
});

describe('a check that is slow', () => {
  const twice = { items: { $ref: '#' } };
  const SLOW = { allOf: [twice, twice], maxItems: 1 };
  const nested = (depth: number) => Array.from({ length: depth }).reduce((inner) => [inner], []);

  it('holds up no other, lets its value not pass, and leaves the schema working', async () => {
    const snapshot = pinned(SLOW);
    const slow = problems(snapshot, nested(60));
    const other = new SchemaValidator({}, 'another').check({ type: 'string' }, 1, SUBJECT);
    expect(await Promise.race([slow, delay(10).then(() => other)])).toMatchObject([
      { message: 'value must be string.' },
    ]);
    expect(await slow).toEqual([expect.stringContaining('cannot be checked')]);
    expect(await problems(snapshot, [[]])).toEqual([]);
  });

  it('gives the same faults from a side process', async () => {
    const snapshot = pinned({ ...SLOW, $schema: 'http://json-schema.org/draft-04/schema#' });
    const aside = vi.spyOn(LoopShare.prototype, 'run').mockImplementation((_owner, _here, aside) => aside());
    expect(await problems(snapshot, nested(3))).toEqual([]);
    expect(await problems(snapshot, [1, 2])).toEqual(['value must NOT have more than 1 items.']);
    aside.mockRestore();
  });
});

it('never calls a schema narrower when it accepts a value that the old one refuses', () => {
  const small = fc.nat(2);
  const scalar = fc.constantFrom<any>(null, true, 0, 1, 1.5, 2, '', 'a', 'ab');
  const { schema, keywords } = fc.letrec<any>((tie) => {
    const inner = tie('schema');
    const choices = {
      type: fc.constantFrom<any>('object', 'array', 'string', 'number', 'integer', ['string', 'null']),
      enum: fc.uniqueArray(fc.oneof(scalar, fc.constant([0])), {
        minLength: 1,
        maxLength: 3,
        selector: (item) => JSON.stringify(item),
      }),
      required: fc.subarray(['a', 'b']),
      properties: fc.dictionary(fc.constantFrom('a', 'b', 'title'), inner, { noNullPrototype: true }),
      patternProperties: fc.record({ '^a': inner }, { noNullPrototype: true }),
      ...Object.fromEntries(
        ['minimum', 'maximum', 'minLength', 'maxItems', 'minContains', 'maxContains'].map((keyword) => [
          keyword,
          small,
        ]),
      ),
      ...Object.fromEntries(
        ['additionalProperties', 'items', 'not', 'if', 'then', 'contains', 'unevaluatedProperties'].map(
          (keyword) => [keyword, inner],
        ),
      ),
      ...Object.fromEntries(
        ['anyOf', 'oneOf', 'allOf', 'prefixItems'].map((keyword) => [
          keyword,
          fc.array(inner, { minLength: 1, maxLength: 2 }),
        ]),
      ),
    };
    const entry = fc.oneof(
      ...Object.entries(choices).map(([keyword, value]) => fc.tuple(fc.constant(keyword), value as any)),
    );
    return {
      keywords: fc.array(entry, { minLength: 1, maxLength: 2 }).map((entries) => Object.fromEntries(entries)),
      schema: fc.oneof({ maxDepth: 2, depthSize: 'large' }, fc.boolean(), tie('keywords'), tie('keywords')),
    };
  }) as any;
  const leaves = [null, true, 0, 1, 1.5, 2, 3, '', 'a', 'ab', [], {}];
  const values: any[] = [
    ...leaves,
    ...leaves.flatMap((leaf) => [
      [leaf],
      [leaf, 1],
      { a: leaf },
      { b: leaf },
      { title: leaf },
      { a: 1, b: leaf },
    ]),
  ];
  const acceptedBy = (candidate: any) => {
    const check = compileCheck(link(candidate, () => undefined)!);
    return values.filter((value) => {
      try {
        return check(value, SUBJECT).length === 0;
      } catch (error) {
        // A check that fails lets no value pass.
        if (JSON.stringify(candidate).includes('unevaluated')) return false;
        throw error;
      }
    });
  };
  let proofs = 0;
  const property = fc.property(
    keywords,
    keywords,
    fc.oneof(keywords, schema),
    (shared: any, old: any, added: any) => {
      const pairs = [
        [
          { ...shared, ...old },
          { ...shared, ...old, ...added },
        ],
        [{ ...shared, ...old }, shared],
        [old, added],
      ];
      for (const [before, after] of pairs.filter(([before, after]) => narrows(before, after))) {
        proofs++;
        const [had, has] = [acceptedBy(before), acceptedBy(after)];
        expect(has.filter((value) => !had.includes(value))).toEqual([]);
      }
    },
  );
  fc.assert(property, {
    seed: Number(process.env.FUZZ_SEED ?? 1),
    numRuns: Number(process.env.FUZZ_RUNS ?? 400),
  });
  expect(proofs).toBeGreaterThan(100);
});

it('does not take a narrower definition for a narrower schema when it is used under "not"', () => {
  const using = (keyword: string, maximum: number) => ({
    [keyword]: { $ref: '#/$defs/a' },
    $defs: { a: { maximum } },
  });
  expect([narrows(using('items', 2), using('items', 1)), narrows(using('not', 2), using('not', 1))]).toEqual([
    true,
    false,
  ]);
});
