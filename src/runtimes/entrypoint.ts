// The command line bundles this file too.
import { posix } from 'node:path';
import { ENTRYPOINT, SOURCE_FILE, type RuntimeName } from './files.js';
import {
  PYPROJECT,
  readPackageJson,
  readPyproject,
  stringsIn,
  valueAt,
  type ProjectFiles,
  type Table,
} from './manifests.js';
import { findSource } from './node-project.js';
import { importRoots, isMainScript, normalizePythonName, projectField, scriptsOf } from './python-project.js';

/** Where a project starts when nobody names a file: at agent.py or agent.ts, or else where its manifest says. */
export function entrypointOf(runtime: RuntimeName, files: ProjectFiles): string | undefined {
  if (files.has(ENTRYPOINT[runtime])) return ENTRYPOINT[runtime];
  return runtime === 'PYTHON' ? startOfPyproject(files) : startOfPackage(files);
}

function startOfPyproject(files: ProjectFiles): string | undefined {
  const pyproject = readPyproject(files);
  const scripts = scriptsOf(files, pyproject);
  const [first] = scripts;
  if (!first) return files.has(PYPROJECT) ? mainModuleOf(files, pyproject) : undefined;
  const isClear = isMainScript(first, pyproject) || scripts.every(({ file }) => file === first.file);
  return isClear ? first.file : undefined;
}

/** `poetry new` declares no command, so its authors run a module. */
function mainModuleOf(files: ProjectFiles, pyproject: Table): string | undefined {
  if (files.has('main.py')) return 'main.py';
  const own = normalizePythonName(projectField(pyproject, 'name') ?? '').replaceAll('-', '_');
  return ['.', ...importRoots(files, pyproject)]
    .flatMap((root) => ['__main__.py', 'main.py'].map((file) => posix.join(root, own, file)))
    .find((path) => files.has(path));
}

function startOfPackage(files: ProjectFiles): string | undefined {
  const manifest = readPackageJson(files);
  // In `tsc && node --import ./setup.js dist/main.js`, the script is the last word that names a file.
  const words = stringsIn(valueAt(manifest, 'scripts.start')).flatMap((command) => command.split(/[\s"']+/));
  return [...words.filter((word) => /[./]/.test(word)).reverse(), ...stringsIn(manifest.main)]
    .map((path) => findSource(files, path))
    .find((file) => file && SOURCE_FILE.NODE.test(file));
}
