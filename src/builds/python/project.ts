// What installing a Python project on its author's machine does for the project's own code.
import { posix } from 'node:path';
import type { FileTree } from '../../platform/storage/index.js';
import {
  asTable,
  commandsOf,
  importRoots,
  normalizePythonName,
  projectField,
  readPyproject,
  scriptsOf,
  stringsIn,
  tableAt,
  valueAt,
  isMainScript,
  type Table,
} from '../../runtimes/index.js';
import { IN_A_SANDBOX } from '../site.js';

/** On the agent's search path. The launcher looks for start.json in it. */
const FOLDER = '__project__';

export interface Project {
  /** The folders of its own packages, besides the top one. */
  roots: string[];
  /** Those of the entrypoint's functions that could be the project's command. */
  functions: string[];
  /** What `importlib.metadata` knows of it. */
  metadata: [path: string, text: string][];
}

/** How the entrypoint is started, which takes its syntax tree to decide. */
export interface Start {
  /** The folders to search before all others, and after the packages. */
  first: string[];
  last: string[];
  /** Its name, if it is imported or lies in a package. */
  module: string | null;
  function: string | null;
}

export const NO_PROJECT: Project = { roots: [], functions: [], metadata: [] };

export function readProject(files: FileTree, entrypoint: string): Project {
  const pyproject = readPyproject(files);
  const scripts = scriptsOf(files, pyproject).filter(({ file }) => file === entrypoint);
  const main = scripts.filter((script) => isMainScript(script, pyproject));
  return {
    roots: importRoots(files, pyproject),
    functions: [...new Set((main.length > 0 ? main : scripts).map((script) => script.function))],
    metadata: metadataOf(files, pyproject),
  };
}

export function projectFiles({ metadata }: Project, start: Start, site = IN_A_SANDBOX): [string, Buffer][] {
  const inGuest = (folders: string[]): string[] => folders.map((folder) => posix.join(site.code, folder));
  const [first, last] = [
    inGuest(start.first),
    [...inGuest(start.last), ...(metadata.length > 0 ? [posix.join(site.build, FOLDER)] : [])],
  ];
  if (first.length + last.length === 0 && !start.module) return [];
  const plan = JSON.stringify({ ...start, first, last });
  return [...metadata, ['start.json', plan]].map(([path, text = '']) => [
    `${FOLDER}/${path}`,
    Buffer.from(text),
  ]);
}

function metadataOf(files: FileTree, pyproject: Table): Project['metadata'] {
  const name = projectField(pyproject, 'name') ?? '';
  if (!/^[a-z\d][\w.-]{0,150}$/i.test(name)) return [];
  const headers = {
    'Metadata-Version': '2.1',
    Name: name,
    Version: versionOf(files, pyproject),
    Summary: projectField(pyproject, 'description') ?? '',
  };
  const groups = {
    ...tableAt(pyproject, 'tool.poetry.plugins'),
    ...tableAt(pyproject, 'project.entry-points'),
    console_scripts: commandsOf(pyproject),
  };
  const lines = (table: unknown, between: string): string =>
    Object.entries(asTable(table))
      .flatMap(([key, value]) =>
        stringsIn(value).map((text) => `${key}${between}${text.replace(/\s+/g, ' ')}\n`),
      )
      .join('');
  const points = Object.entries(groups).map(([group, table]) => `[${group}]\n${lines(table, ' = ')}`);
  const folder = `${normalizePythonName(name).replaceAll('-', '_')}.dist-info`;
  return [
    [`${folder}/METADATA`, lines(headers, ': ')],
    [`${folder}/entry_points.txt`, points.join('\n')],
  ];
}

/** A dynamic version is read from the file that the project names for it. One that comes from git is not known. */
function versionOf(files: FileTree, pyproject: Table): string {
  const stated = (path: string): string[] => stringsIn(valueAt(pyproject, `tool.${path}`));
  const modules = stated('setuptools.dynamic.version.attr').map((attr) =>
    attr.split('.').slice(0, -1).join('/'),
  );
  const paths = [
    ...['hatch.version.path', 'pdm.version.path', 'setuptools.dynamic.version.file'].flatMap(stated),
    ...['.', ...importRoots(files, pyproject)].flatMap((root) =>
      modules.flatMap((stem) => [`${root}/${stem}.py`, `${root}/${stem}/__init__.py`]),
    ),
  ];
  const text = paths.map((path) => files.get(posix.normalize(path))?.toString() ?? '').join('');
  const [, assigned, bare] =
    /^(?:__version__|VERSION)\b[^=\n]*= *["']v?([^"'\n]+)|^(\d\S*)/m.exec(text) ?? [];
  return projectField(pyproject, 'version') ?? assigned ?? bare ?? '0.0.0';
}
