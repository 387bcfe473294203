import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import fc from 'fast-check';
import { DomainError } from '../../src/platform/index.js';
import { readUploads, writeTree } from '../../src/platform/storage/index.js';
import { folderOf } from '../support/folders.js';

const LIMITS = { maxFiles: 10, maxMib: 1 };
const path = fc.string({
  unit: fc.constantFrom(
    'a',
    'a',
    'A',
    'b',
    '/',
    '/',
    '\\',
    '.',
    '..',
    ' ',
    ':',
    '\0',
    'é',
    'e\u0301',
    '\ud800',
    '😀',
  ),
  maxLength: 6,
});

function accepted(paths: string[]) {
  try {
    return readUploads(
      paths.map((path, index) => ({ path, content: `${index}` })),
      LIMITS,
    );
  } catch (error) {
    if (error instanceof DomainError && error.code === 'BAD_PATH') return null;
    throw error;
  }
}

it('refuses a set of paths, or else writes each file to a place of its own inside the folder', async () => {
  let written = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(path, { minLength: 1, maxLength: 3 }), async (paths) => {
      const tree = accepted(paths);
      if (!tree) return;
      const names = [...tree.keys()];
      expect([...accepted(names)!.keys()]).toEqual(names);
      const root = folderOf();
      expect(names.map((name) => resolve(root, name))).toEqual(names.map((name) => `${root}/${name}`));
      await writeTree(root, tree);
      expect(names.map((name) => readFileSync(join(root, name), 'utf8'))).toEqual(
        paths.map((_, index) => `${index}`),
      );
      written++;
    }),
    { seed: 11, numRuns: 4000 },
  );
  expect(written).toBeGreaterThan(200);
});

it('refuses a long path before it normalises it, which takes quadratic time for combining marks', () => {
  expect(() => readUploads([{ path: '\u0316\u0301\u0334'.repeat(1e6), content: '' }], LIMITS)).toThrow(
    'too long',
  );
});
