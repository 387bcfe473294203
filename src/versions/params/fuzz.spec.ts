import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { DomainError } from '../../platform/index.js';
import { extractParams } from './extract.js';
import { resolveParams } from './resolve.js';

const SEED = 20270102;
const LIMITS = { maxParams: 200, maxParamsDepth: 32 };
const read = (file: string, text: string) => extractParams({ file, text }, LIMITS);

const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom(...'\\\'"`${}#\n\r N') }),
);
const rest = { label: text, help: text, required: fc.boolean() };
const field = fc.oneof(
  fc.record({ ...rest, type: fc.constant('string'), default: text }),
  fc.record({ ...rest, type: fc.constant('integer'), default: fc.maxSafeInteger() }),
  fc.record({
    ...rest,
    type: fc.constant('number'),
    default: fc.double({ noNaN: true, noDefaultInfinity: true }).map((number) => number + 0),
  }),
  fc.record({ ...rest, type: fc.constant('boolean'), default: fc.option(fc.boolean()) }),
);
const fields = fc
  .array(field, { maxLength: 4 })
  .map((all) => all.map((each, index) => ({ name: `f${index}`, ...each })));
const samples = fc.sample(fields, { seed: SEED, numRuns: 300 });

it('reads back whatever JavaScript writes', () => {
  for (const each of samples)
    expect(read('agent.ts', `const PARAMS = ${JSON.stringify(each)};`)).toEqual(each);
});

it("reads back whatever Python's own repr, ascii and pprint write", () => {
  const program = `
import json, pprint, sys
writers = [repr, ascii, lambda value: pprint.pformat(value, width=20)]
json.dump([[write(value) for write in writers] for value in json.loads(sys.stdin.buffer.read())], sys.stdout)`;
  const written = JSON.parse(
    execFileSync('python3', ['-c', program], { input: JSON.stringify(samples) }).toString(),
  );
  for (const [index, each] of samples.entries())
    for (const literal of written[index]) expect(read('agent.py', `PARAMS = ${literal}\n`)).toEqual(each);
});

const VALID = `[{"name": "a", "type": "enum", "default": 1, "validation": {"options": [{"value": 1}, {"value": "x"}]}},
  {"name": "b", "type": "date", "validation": {"min": "today"}, "show_if": {"not": {"field": "a", "in": [-1.5e3]}}},
  {"name": "c", "type": "string", "validation": {"regex": "^a+$"}, "required_if": {"any_of": [{"field": "a", "gt": 0}]}}]`;
const TOKENS = [
  ...'[]{}(),:;=\'"`\\#*-+.\n\r\t \0é😀',
  ...[
    'PARAMS',
    '"""',
    '/*',
    '//',
    '...',
    '**',
    'None',
    'null',
    '1e999',
    '0x',
    '1_',
    '1j',
    '1n',
    'f"',
    'b"',
    '${',
  ],
  ...['\\N{', '\\U', '\\u', ' as ', 'if ', 'lambda ', 'import ', '"__proto__"', '"constructor"', '\ud800'],
];
const edit = fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom('', ...TOKENS));

it.each([
  ['agent.py', `PARAMS = ${VALID}\nprint(1)\n`],
  ['agent.ts', `export const PARAMS = ${VALID};\nconsole.log(1);\n`],
])('gives a usable schema or a fault on a line, however %s is damaged', (file, valid) => {
  const seen = { read: 0, refused: 0 };
  const property = fc.property(
    fc.array(edit, { minLength: 1, maxLength: 3 }),
    fc.jsonValue(),
    (edits, value) => {
      let code = valid;
      for (const [place, cut, token] of edits) {
        const at = place % code.length;
        code = code.slice(0, at) + token + code.slice(at + cut);
      }
      try {
        resolveParams(read(file, code) ?? [], { a: value, b: value, c: value });
        seen.read++;
      } catch (error) {
        if (!(error instanceof DomainError)) throw error;
        for (const { line } of error.faults) expect(line).toBeLessThanOrEqual(code.split(/\r\n?|\n/).length);
        seen.refused++;
      }
    },
  );
  fc.assert(property, { seed: SEED, numRuns: 3000 });
  expect(Math.min(seen.read, seen.refused)).toBeGreaterThan(50);
});
