import { posix } from 'node:path';
import type { Fault } from '../../platform/index.js';
import type { FileTree } from '../../platform/storage/index.js';
import {
  asTable,
  listOf,
  normalizePythonName,
  parseToml,
  PYPROJECT,
  REQUIREMENTS_FILE,
  textIn,
} from '../../runtimes/index.js';
import type { Declared, LockFile } from '../installer.js';
import type { RequirementLimits } from '../requirement-limits.js';
import { Manifest } from './pyproject.js';
import { nameOf, RequirementList } from './requirement-list.js';
import { addRequirementsFile } from './requirements-file.js';

const LOCK_FILES = ['uv.lock', 'poetry.lock', 'pdm.lock', 'pylock.toml'];

/** The first of these that lists anything decides: requirements.txt, the entrypoint's script block, pyproject.toml. */
export function readPythonRequirements(
  files: FileTree,
  limits: RequirementLimits,
  entrypoint: string,
): Declared {
  const list = new RequirementList(limits);
  const { items, faults } = list;
  const ownExtras = addRequirementsFile(list, files, limits, REQUIREMENTS_FILE.PYTHON);
  if (list.size > 0 && !ownExtras) return { items, faults, warnings: findLeftOut(list, files, limits) };

  const script = ownExtras ? null : Manifest.ofScript(entrypoint, files.get(entrypoint)?.toString() ?? '');
  const manifest = script ?? Manifest.ofProject(files, limits);
  manifest.addTo(list, ownExtras);
  for (const file of manifest.includes.map((each) => posix.normalize(each))) {
    if (!files.has(file)) list.refuse(`${file} is not among the agent's files.`, { file: PYPROJECT });
    else if (file !== REQUIREMENTS_FILE.PYTHON) addRequirementsFile(list, files, limits, file);
  }
  const lockFile = (script ? [`${entrypoint}.lock`] : LOCK_FILES).find((file) => files.has(file));
  const { constraints, python, file } = manifest;
  return {
    items,
    faults,
    constraints,
    interpreter: python ? { range: python, file } : undefined,
    lockFile: lockFile ? readLockFile(files, lockFile) : undefined,
  };
}

function readLockFile(files: FileTree, file: string): LockFile {
  const lock = parseToml(textIn(files, file), file);
  const packages = listOf(lock.package ?? lock.packages).flatMap((each) => {
    const { name, version } = asTable(each);
    return typeof name === 'string' && typeof version === 'string'
      ? [{ name: normalizePythonName(name), version }]
      : [];
  });
  return { file, packages };
}

function findLeftOut(used: RequirementList, files: FileTree, limits: RequirementLimits): Fault[] {
  const passedOver = new RequirementList(limits);
  try {
    Manifest.ofProject(files, limits).addTo(passedOver);
  } catch {
    // Nothing is installed from it.
  }
  const names = new Set(used.items.map(({ text }) => nameOf(text)));
  const missing = passedOver.items.map(({ text }) => nameOf(text)).filter((name) => !names.has(name));
  if (missing.length === 0) return [];
  const message = `requirements.txt decides what is installed, and it lacks ${missing.join(', ')} from ${PYPROJECT}. Delete it, or add the line "-e ." to it.`;
  return [{ code: 'REQUIREMENTS_DIFFER', message, file: REQUIREMENTS_FILE.PYTHON }];
}
