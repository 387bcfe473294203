// The package-lock.json that comes with an agent's files. Only the names, versions and places in it are believed.
import { DomainError, isRecord, messageOf, type Fault } from '../../platform/index.js';
import type { FileTree } from '../../platform/storage/index.js';
import { asTable, textIn, type Table } from '../../runtimes/index.js';
import type { Declared, LockFile } from '../installer.js';
import { isSameRelease } from '../lock-file.js';
import { integrityOf } from '../mirror.js';
import type { Package } from '../package.entity.js';

const LOCK_FILES = ['npm-shrinkwrap.json', 'package-lock.json'];
const OTHER_LOCK_FILES = ['pnpm-lock.yaml', 'yarn.lock', 'bun.lock', 'bun.lockb'];
const PLACE = /^(node_modules\/(@[^/]+\/)?[^/.][^/]*(\/|$))+$/;

export function readPackageLock(files: FileTree): Pick<Declared, 'lockFile' | 'warnings'> {
  const file = LOCK_FILES.find((each) => files.has(each));
  if (!file) return { warnings: OTHER_LOCK_FILES.filter((each) => files.has(each)).map(unread) };
  const lock = parse(files, file);
  if (!isRecord(lock.packages)) return { warnings: [unread(file)] };
  const packages = Object.entries(lock.packages).flatMap(([path, placed]) => {
    if (!isRecord(placed) || placed.inBundle || !PLACE.test(path)) return [];
    const { name = path.replace(/^.*node_modules\//, ''), version } = placed;
    return typeof name === 'string' && typeof version === 'string' ? [{ name, version, path }] : [];
  });
  return { lockFile: { file, packages } };
}

/** A lockfile for npm to start from: the author's, without what is not allowed. npm keeps all of it that still fits. */
export function seedOf({ packages }: LockFile, allowed: readonly Package[]): Buffer {
  const placed = packages.flatMap(({ path = '', ...release }) => {
    const file = allowed.find((each) => isSameRelease(each, release));
    return file ? [[path, { ...file.manifest, ...release, integrity: integrityOf(file) }] as const] : [];
  });
  // A package cannot lie inside one that is left out.
  const paths = new Set(placed.map(([path]) => path));
  const kept = placed.filter(([path]) =>
    [...path.matchAll(/\/node_modules\//g)].every(({ index }) => paths.has(path.slice(0, index))),
  );
  return Buffer.from(
    JSON.stringify({ lockfileVersion: 3, packages: { '': {}, ...Object.fromEntries(kept) } }),
  );
}

function parse(files: FileTree, file: string): Table {
  const text = textIn(files, file);
  try {
    return asTable(JSON.parse(text));
  } catch (error) {
    throw new DomainError('SYNTAX_ERROR', `${file} is not valid JSON: ${messageOf(error)}`, { file });
  }
}

const unread = (file: string): Fault => ({
  code: 'LOCK_NOT_READ',
  message: `${file} is not read, so the highest allowed versions are used. To fix them, run npm 7 or later: npm install --package-lock-only`,
  file,
});
