// The rules of docs/architecture.md that the import check cannot see.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const ROOT = join(import.meta.dirname, '../..');

const filesIn = (...folders: string[]) =>
  folders
    .flatMap((folder) =>
      readdirSync(join(ROOT, folder), { recursive: true }).map((name) => `${folder}/${name}`),
    )
    .filter((path) => path.endsWith('.ts'))
    .map((path) => ({ path, module: path.split('/')[1], text: readFileSync(join(ROOT, path), 'utf8') }));

const sources = filesIn('src').filter(({ path }) => !path.endsWith('.spec.ts'));

const found = (pattern: RegExp, files = sources) =>
  files.flatMap(({ text, ...file }) => [...text.matchAll(pattern)].map(([, name]) => ({ ...file, name })));

it("has only a table's own module write it in SQL", () => {
  const owners = new Map(found(/@Entity\('(\w+)'\)/g).map(({ name, module }) => [name, module]));
  const writes = found(/\b(?:insert into|update|delete from)\s+pawl\.(\w+)/g);
  const foreign = writes.filter(({ name, module }) => owners.get(name) !== module);
  // The one exception: `versions` moves an agent's pointer, in the statement that marks the version.
  expect(new Set(foreign.map(({ module, name }) => `${module} writes ${name}`))).toEqual(
    new Set(['versions writes agents']),
  );
});

it('has SQL only in stores', () => {
  const paths = found(/\b(?:statement|prepared)\(|\b(?:from|join) pawl\.|\bpg_advisory/g).map(
    ({ path }) => path,
  );
  expect(paths).toContain('src/runs/run.store.ts');
  expect(paths.filter((path) => !/\.store\.ts$|^src\/platform\/database\//.test(path))).toEqual([]);
});

it("names none of graphile-worker's private tables", () => {
  expect(found(/\b(_private_[a-z]+)/g, filesIn('src', 'test', 'bench', 'chaos'))).toEqual([]);
});
