import { posix } from 'node:path';
import { listOf, stringsIn, tableAt, valueAt, type ProjectFiles, type Table } from './manifests.js';

/** A command that installing the project would make. */
export interface Script {
  name: string;
  file: string;
  function: string;
}

export const normalizePythonName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

/** One of the fields that Poetry also keeps in a table of its own. */
export const projectField = (pyproject: Table, field: string): string | undefined =>
  stringsIn(valueAt(pyproject, `project.${field}`) ?? valueAt(pyproject, `tool.poetry.${field}`))[0];

/** The folders, besides the top one, from which the project's own packages are imported once it is installed. */
export function importRoots(files: ProjectFiles, pyproject: Table): string[] {
  const tool = (path: string): unknown => valueAt(pyproject, `tool.${path}`);
  const stated = [
    ...stringsIn(tool('uv.build-backend.module-root')),
    ...stringsIn(tableAt(pyproject, 'tool.setuptools.package-dir')['']),
    ...stringsIn(tool('setuptools.packages.find.where')),
    ...stringsIn(tool('pdm.build.package-dir')),
    ...stringsIn(tool('hatch.build.targets.wheel.packages')).map((folder) => posix.dirname(folder)),
    ...listOf(tool('poetry.packages')).flatMap((each) => stringsIn(valueAt(each, 'from'))),
  ];
  const sources = [...files.keys()].filter((path) => path.endsWith('.py'));
  return [...new Set([...stated, 'src'].map((folder) => posix.join(folder, '.').replace(/\/$/, '')))].filter(
    (root) => sources.some((path) => path.startsWith(`${root}/`)),
  );
}

/** Each command's name, and the `module:function` that it calls. */
export const commandsOf = (pyproject: Table): Table => ({
  ...tableAt(pyproject, 'tool.poetry.scripts'),
  ...tableAt(pyproject, 'project.scripts'),
});

/** The commands that lead into the project's own files. One that has the project's name comes first. */
export function scriptsOf(files: ProjectFiles, pyproject: Table): Script[] {
  const roots = ['.', ...importRoots(files, pyproject)];
  const scripts = Object.entries(commandsOf(pyproject)).flatMap(([name, target]) => {
    const [, module = '', called] = /^\s*([\w.]+)\s*:\s*([\w.]+)/.exec(stringsIn(target).join()) ?? [];
    const stem = module.replaceAll('.', '/');
    const file = roots
      .flatMap((root) => [posix.join(root, stem, '__init__.py'), posix.join(root, `${stem}.py`)])
      .find((path) => files.has(path));
    return file && called ? [{ name, file, function: called }] : [];
  });
  return scripts.sort((a, b) => Number(isMainScript(b, pyproject)) - Number(isMainScript(a, pyproject)));
}

export const isMainScript = ({ name }: Script, pyproject: Table): boolean =>
  normalizePythonName(name) === normalizePythonName(projectField(pyproject, 'name') ?? '');
