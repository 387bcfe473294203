// The command line bundles this file too.
import { ENTRYPOINT, SOURCE_FILE, type RuntimeName } from './files.js';
import {
  PYPROJECT,
  readPackageJson,
  readPyproject,
  stringsIn,
  valueAt,
  type ProjectFiles,
} from './manifests.js';
import { findSource } from './node-project.js';
import { isMainScript, scriptsOf } from './python-project.js';

/** Where a project starts when nobody names a file: at agent.py or agent.ts, or else where its manifest says. */
export function entrypointOf(runtime: RuntimeName, files: ProjectFiles): string | undefined {
  if (files.has(ENTRYPOINT[runtime])) return ENTRYPOINT[runtime];
  return runtime === 'PYTHON' ? startOfPyproject(files) : startOfPackage(files);
}

function startOfPyproject(files: ProjectFiles): string | undefined {
  const pyproject = readPyproject(files);
  const scripts = scriptsOf(files, pyproject);
  const [first] = scripts;
  if (!first) return files.has(PYPROJECT) && files.has('main.py') ? 'main.py' : undefined;
  const isClear = isMainScript(first, pyproject) || scripts.every(({ file }) => file === first.file);
  return isClear ? first.file : undefined;
}

function startOfPackage(files: ProjectFiles): string | undefined {
  const manifest = readPackageJson(files);
  // In `tsc && node --import ./setup.js dist/main.js`, the script is the last word that names a file.
  const words = stringsIn(valueAt(manifest, 'scripts.start')).flatMap((command) => command.split(/[\s"']+/));
  return [...words.filter((word) => /[./]/.test(word)).reverse(), ...stringsIn(manifest.main)]
    .map((path) => findSource(files, path))
    .find((file) => file && SOURCE_FILE.NODE.test(file));
}
