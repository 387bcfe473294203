import fc from 'fast-check';
import type { Files } from '../../../test/support/folders.js';
import { EVERY_FIELD, faultsOf, headOf, ORDER_SCHEMA, projectOf } from '../../../test/support/project.js';
import { hydrateProject, loadProject } from './compile.js';

const withText = (text: string): Files => ({
  'project.yaml': `${headOf('Project', 'p')}spec: { imports: [more.yaml] }\n`,
  'more.yaml': text,
});
const faultsIn = (files: Files) => faultsOf(() => loadProject(files));

describe('YAML', () => {
  const withSpec = (spec: string) =>
    withText(
      `${headOf('Tool', 't')}spec:\n  type: mock\n---\n${headOf('Workflow', 'w')}spec:\n  steps: [{ id: s, uses: tool.t.x }]\n  output:\n    value:\n${spec.replace(/^/gm, '      ')}\n`,
    );

  it('follows anchors and merge keys, and keeps the text of a header', () => {
    const { graph } = loadProject(withSpec('a: &a { x: 1, y: 1 }\nb: { y: 2, <<: *a }\n404: no'));
    expect(graph.workflows.w!.output!.value).toEqual({ a: { x: 1, y: 1 }, b: { x: 1, y: 2 }, 404: 'no' });
    const tool = `${headOf('Tool', 't')}spec:\n  type: http\n  http: { baseUrl: "https://example.com", headers: { V: 1.10, W: 12345678901234567890 } }`;
    expect(loadProject(withText(tool)).graph.tools.t).toMatchObject({
      http: { headers: { V: '1.10', W: '12345678901234567890' } },
    });
  });

  const laughs = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`).join(
    '\n',
  );
  it.each([
    ['Aliases add more', `a0: &a0 x\n${laughs}`],
    ['no finished anchor', 'a: &a [*a]'],
    ['nested more than 64', `a: ${'['.repeat(1_000_000)}`],
    ['more than 300000 YAML tokens', `a: [${'1,'.repeat(1_000_000)}]`],
    ['here twice', 'a: 1\na: 2'],
    ['__proto__', '__proto__: { admin: true }'],
    ['cannot hold this number', 'a: 12345678901234567890'],
    ['cannot hold this number', 'a: .nan'],
    ['surrogate', 'a: "\\ud800"'],
    ['no-break space', 'a:\u00A01\nb: 2'],
    ['Unresolved tag', 'a: !!binary aGk='],
    ['A key must be text', 'a: {{ template }}'],
  ])('refuses: %s', (message, spec) => {
    expect(faultsIn(withSpec(spec))).toMatchObject([
      { message: expect.stringContaining(message), file: 'more.yaml', line: expect.any(Number) },
    ]);
  });
});

it('answers any damage to a project with a snapshot or with coded faults', () => {
  const files = projectOf(EVERY_FIELD, {
    'order.json': JSON.stringify({ ...ORDER_SCHEMA, $defs: { a: { pattern: '^a+$' } }, $ref: '#/$defs/a' }),
  }) as Record<string, string>;
  const scraps = [
    '',
    '\n',
    ' ',
    ': ',
    '- ',
    '[',
    '{',
    '}',
    '"',
    '#',
    '&a ',
    '*a',
    '!',
    '<<: ',
    '---\n',
    '\t',
    '\\',
    '%',
    '${',
    'null',
    '[]',
    '{}',
    'constructor',
    '\\ud800',
    '1e999',
  ];
  const edit = fc.tuple(
    fc.constantFrom('project.yaml', 'project.yaml', 'order.json'),
    fc.noBias(fc.nat(9999)),
    fc.nat(12),
    fc.constantFrom(...scraps),
    fc.boolean(),
  );
  let accepted = 0;
  const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
    const damaged = { ...files };
    for (const [path, position, length, scrap, wholeValue] of edits) {
      const at = position % damaged[path]!.length;
      const [before, after] = [damaged[path]!.slice(0, at), damaged[path]!.slice(at)];
      damaged[path] =
        before + (wholeValue ? after.replace(/: .*/, () => `: ${scrap}`) : scrap + after.slice(length));
    }
    const faults = faultsOf(() => hydrateProject(damaged));
    if (faults.length === 0) accepted++;
    for (const fault of faults)
      expect(fault).toMatchObject({ file: expect.any(String), line: expect.any(Number) });
  });
  fc.assert(property, {
    seed: Number(process.env.FUZZ_SEED ?? 1),
    numRuns: Number(process.env.FUZZ_RUNS ?? 500),
  });
  expect(accepted).toBeGreaterThan(10);
});
