import fc from 'fast-check';
import { DomainError } from '../platform/index.js';
import { readDependency, readPackageFile } from './npm/package-file.js';
import { readPythonRequirements } from './pip/python-requirements.js';
import { RequirementLimits } from './requirement-limits.js';

fc.configureGlobal({ seed: 7, numRuns: 1500 });

const readPip = (content: string | Buffer, others: Record<string, string> = {}) =>
  readPythonRequirements(
    treeOf({ 'requirements.txt': content, ...others }),
    new RequirementLimits(200),
    'agent.py',
  );
const readNpm = (content: string | Buffer) =>
  readPackageFile(treeOf({ 'package.json': content }), new RequirementLimits(200));
const treeOf = (files: Record<string, string | Buffer>) =>
  new Map(Object.entries(files).map(([path, content]) => [path, Buffer.from(content)]));

const soupOf = (...tokens: string[]) =>
  fc.string({
    unit: fc.oneof(
      { arbitrary: fc.constantFrom(...tokens), weight: 9 },
      fc.string({ unit: 'binary', maxLength: 1 }),
    ),
    maxLength: 14,
  });
const saving = fc.constantFrom(
  (text: string) => Buffer.from(text),
  (text: string) => Buffer.from(`\uFEFF${text}`),
  (text: string) => Buffer.from(text.replaceAll('\n', '\r')),
  (text: string) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
);

/** What was read, or nothing after a refusal that names its file. */
function unlessRefused<T>(read: () => { items: T[] }): T[] {
  try {
    return read().items;
  } catch (error) {
    if (error instanceof DomainError && error.faults[0]?.file) return [];
    throw error;
  }
}

describe('requirements.txt', () => {
  it('reads the same requirements, on their own lines, however they are laid out and saved', () => {
    const entry = fc.record({
      text: fc.constantFrom('httpx', 'A.b_c[x,y]>=1,<2', 'six == 1.0', 'z~=1.2 ; os_name == "posix"'),
      hashes: fc.array(fc.stringMatching(/^[\da-f]{64}$/), { maxLength: 2 }),
      before: fc.constantFrom('', '\n', '# a note \\\n', '  # via x\n\t\n', '--require-hashes\n'),
      joint: fc.constantFrom(' ', ' \\\n    ', '\t\\ \n'),
      after: fc.constantFrom('', '  ', ' # why', '\t#-e .'),
    });
    fc.assert(
      fc.property(fc.array(entry), saving, (entries, save) => {
        let content = '';
        const items = entries.map(({ text, hashes, before, joint, after }) => {
          const line = (content += before).split('\n').length;
          content += `${[text, ...hashes.map((hash) => `--hash=sha256:${hash}`)].join(joint)}${after}\n`;
          return { text, hashes, place: { file: 'requirements.txt', line } };
        });
        expect(readPip(save(content))).toMatchObject({ items, faults: [] });
      }),
      { numRuns: 300 },
    );
  });

  it('never passes on an option, a URL, a path or a second line', () => {
    const soup = soupOf(
      ...[
        'a',
        '==1',
        ' ',
        '\n',
        '\r',
        '\f',
        '\u2028',
        '\\',
        '#',
        ';',
        '@',
        '/',
        '.whl',
        '-',
        '-e',
        '-r',
        '--index-url',
        '--hash=sha256:',
        '0'.repeat(64),
        'requirements.txt',
      ],
    );
    fc.assert(
      fc.property(soup, (content) => {
        for (const { text } of unlessRefused(() => readPip(content)))
          expect(text).not.toMatch(/^$|^[-.]|\s--?[a-z]|^[^;]*[@/\\]|[\n\r\f\u2028]/i);
      }),
    );
  });

  it('follows -r once per file', () => {
    const { items } = readPip('a\n-r more/b.txt', { 'more/b.txt': 'b\n-r ../requirements.txt\n-r b.txt' });
    expect(items.map(({ text }) => text)).toEqual(['a', 'b']);
  });

  it('takes 200, and stops at one more, good or bad', () => {
    expect(readPip('a\n'.repeat(200)).items).toHaveLength(200);
    for (const content of ['a\n'.repeat(201), '-e\n'.repeat(1e6), '#'.repeat(2 ** 22)])
      expect(() => readPip(content)).toThrow(/the limit of (200|3200 KiB)/);
  });

  it('ends a comment where pip does, so that a megabyte of them is no work for the pattern', () => {
    expect(readPip(`a${' #'.repeat(500_000)}\u2028b`).items.map(({ text }) => text)).toEqual(['a', 'b']);
  });
});

describe('package.json', () => {
  it('reads the same dependencies, on their own lines, however the file is laid out and saved', () => {
    const dependencies = fc.dictionary(
      fc.stringMatching(/^(@[a-z]{1,4}\/)?[a-z][a-z-]{0,6}$/),
      fc.constantFrom('^1.2.0', 'latest', '', 'npm:b@1'),
    );
    fc.assert(
      fc.property(dependencies, fc.constantFrom(0, 2, '\t'), saving, (dependencies, indent, save) => {
        const content = JSON.stringify({ devDependencies: dependencies, dependencies }, null, indent);
        const { items, faults } = readNpm(save(content));
        expect(faults).toEqual([]);
        expect(items.map(({ text }) => text)).toEqual(
          Object.entries(dependencies).map((pair) => pair.join('@')),
        );
        for (const { place } of items)
          expect(place.line).toBe(
            content.split('\n').findLastIndex((line) => line.includes(`"${place.field}":`)) + 1,
          );
      }),
      { numRuns: 300 },
    );
  });

  it('passes on only a registry name with a range, under the name that was written', () => {
    const soup = soupOf(
      'a',
      '@',
      '/',
      '.',
      '1',
      '^',
      ' ',
      '||',
      'npm:',
      'file:',
      'git+',
      'https://',
      '#',
      '~',
      '-',
      '.tgz',
      'latest',
      '__proto__',
    );
    fc.assert(
      fc.property(fc.oneof(fc.constant('a'), soup), soup, (name, spec) => {
        for (const item of unlessRefused(() => readNpm(JSON.stringify({ dependencies: { [name]: spec } })))) {
          const read = readDependency(item);
          if ('code' in read) continue;
          expect(read.name).toMatch(/^(@[^/\s]+\/)?[^/\s.][^/\s]*$/);
          expect(read.range).not.toMatch(/[/\\]/);
          if (!/^npm:/i.test(spec)) expect(read.name).toBe(name);
        }
      }),
      { numRuns: 5000 },
    );
  });

  it('answers any JSON, whole or cut short, without a crash', () => {
    fc.assert(
      fc.property(fc.jsonValue(), fc.nat(60), (dependencies, cut) => {
        const content = JSON.stringify({ dependencies });
        expect(unlessRefused(() => readNpm(content.slice(0, Math.min(cut, content.length - 1))))).toEqual([]);
        unlessRefused(() => readNpm(content)).forEach(readDependency);
      }),
    );
  });

  it('takes 200, and refuses one more, or a range with no end', () => {
    const manifest = (count: number, range = '1') =>
      JSON.stringify({
        dependencies: Object.fromEntries(Array.from({ length: count }, (_, n) => [`p${n}`, range])),
      });
    expect(readNpm(manifest(200)).items).toHaveLength(200);
    expect(() => readNpm(manifest(201))).toThrow('the limit of 200');
    expect(readNpm(manifest(1, '>=1 '.repeat(500_000))).items.map(readDependency)).toMatchObject([
      { code: 'UNSUPPORTED' },
    ]);
  });
});
