import { extractParams } from './extract.js';
import { resolveParams } from './resolve.js';

const LIMITS = { maxParams: 200, maxParamsDepth: 32 };
const python = (code: string) => extractParams({ file: 'agent.py', text: code }, LIMITS);
const typescript = (code: string) => extractParams({ file: 'agent.ts', text: code }, LIMITS);
const declared = (fields: object[]) => typescript(`const PARAMS = ${JSON.stringify(fields, null, 1)}`)!;

function faultsOf(read: () => unknown) {
  try {
    read();
  } catch (error) {
    return (error as any).faults;
  }
  return [];
}

describe('reading PARAMS', () => {
  const expected = [{ name: 'n', type: 'number', label: 'a\né', default: -1000, required: true }];

  it.each([
    'PARAMS = [{"name": "n", "type": "number", "label": "a\\né", "default": -1000, "required": True}]',
    `PARAMS: list[dict] = (\r\n  {  # why\r\n 'name': r'n', "type": 'num' "ber", "label": """a\r\n\\U000000e9""", "default": -1_000, "required": (True),},\r\n)`,
    'x = "PARAMS = 1"\nPARAMS = [{"name": u"n", "type": "number", "label": "\\x61\\12\\u00e9", "default": -0x3e8, "required": True}]\ndef f():\n    PARAMS = 2',
  ])('takes any Python spelling (%#)', (code) => expect(python(code)).toEqual(expected));

  it.each([
    'const PARAMS = [{ name: "n", type: "number", label: "a\\né", default: -1000, required: true }];',
    "export const PARAMS = [{ 'name': `n`, type: 'number' as const, label: '\\x61\\n\\u{e9}', /* why */ default: -1e3, required: true, },] as const satisfies object;",
  ])('takes any TypeScript spelling (%#)', (code) => expect(typescript(code)).toEqual(expected));

  it('refuses a character by its Unicode name, and takes what only looks like one', () => {
    const labelled = (label: string) =>
      python(`PARAMS = [\n{"name": "n", "type": "string", "label": ${label}}]`);
    expect(faultsOf(() => labelled('"a" "\\N{BULLET}"'))).toMatchObject([
      { code: 'PARAMS_INVALID', line: 2, message: expect.stringContaining('Write the character itself') },
    ]);
    for (const label of ['r"\\N{BULLET}"', '"\\\\N{BULLET}"'])
      expect(labelled(label)).toMatchObject([{ label: '\\N{BULLET}' }]);
  });

  it('is null without one', () => {
    expect(python('# PARAMS = []\nMY_PARAMS = 1')).toBeNull();
    expect(typescript('function f() { const PARAMS = 1; }')).toBeNull();
  });

  it.each([
    [python, 'PARAMS = [\n{"name": name}]'],
    [python, 'PARAMS = [\n{"name": f"{1}"}]'],
    [python, 'PARAMS = [\n*more]'],
    [python, 'PARAMS = []\nPARAMS += [1]'],
    [python, 'PARAMS = []\nPARAMS.append({})'],
    [typescript, 'const PARAMS = [\n...more]'],
    [typescript, 'const PARAMS = [\n{ name: `${1}` }]'],
    [typescript, 'const PARAMS = [{ name: "a",\nname: "b" }]'],
  ])('refuses what is not one pure literal, by its line (%#)', (read, code) => {
    expect(faultsOf(() => read(code))).toMatchObject([{ code: 'PARAMS_INVALID', line: 2 }]);
  });

  it.each([
    [[{ name: 'a', type: 'string', requried: true }], 'Did you mean "required"'],
    [[{ name: 'A', type: 'string' }], 'name'],
    [
      [
        { name: 'a', type: 'string' },
        { name: 'a', type: 'date' },
      ],
      'name',
    ],
    [[{ name: 'a', type: 'integer', default: 1.5 }], 'whole number'],
    [[{ name: 'a', type: 'enum' }], 'options'],
    [[{ name: 'a', type: 'string', validation: { regex: '(?=x)' } }], 'regex'],
    [[{ name: 'a', type: 'string', show_if: { field: 'b', not_empty: true } }], '"b"'],
    [[{ name: 'a', type: 'string', show_if: { field: 'a', not_empty: true } }], /cycle|itself/],
    [Array.from({ length: 201 }, (_, n) => ({ name: `f${n}`, type: 'string' })), 'limit of 200'],
  ])('refuses a bad declaration (%#)', (fields, said) => {
    expect(faultsOf(() => declared(fields))[0].message).toMatch(said);
  });
});

describe('resolving params', () => {
  const fields = declared([
    {
      name: 'reason',
      type: 'string',
      show_if: { field: 'urgent', equals: true },
      required_if: { field: 'level', gte: 3 },
    },
    { name: 'urgent', type: 'boolean', default: false },
    { name: 'level', type: 'integer', default: 1, validation: { min: 1, max: 5 } },
    { name: 'code', type: 'string', validation: { regex: '^(a+)+$' } },
    { name: 'from', type: 'date', default: 'today' },
    { name: 'to', type: 'date', validation: { min_field: 'from' } },
  ]);
  const resolve = (input: Record<string, unknown>) => resolveParams(fields, input, '2027-01-02');

  it('fills defaults for null and "", and drops a hidden field', () => {
    expect(resolve({ reason: 'hidden', level: '', from: null }).values).toEqual({
      urgent: false,
      level: 1,
      from: '2027-01-02',
    });
  });

  it('converts form text, in dependency order', () => {
    expect(resolve({ reason: 'why', urgent: 'TRUE', level: '5' }).values).toMatchObject({
      reason: 'why',
      urgent: true,
      level: 5,
    });
  });

  it('reports every fault with its field', () => {
    const { faults } = resolve({
      urgent: true,
      level: 3,
      code: `${'a'.repeat(10_000)}!`,
      to: '2027-01-01',
      other: 1,
    });
    expect(faults.map(({ field }) => field).sort()).toEqual(['code', 'other', 'reason', 'to']);
    expect(resolve({ level: 5.5, from: '2027-02-30' }).faults).toMatchObject([
      { field: 'level' },
      { field: 'from' },
    ]);
  });
});
