import { isUtf8 } from 'node:buffer';
import { isDeepStrictEqual } from 'node:util';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { FileTree } from '../../platform/storage/index.js';
import type { Lock } from '../../runtimes/index.js';
import type { ParamField, ParamsSchema } from '../../versions/index.js';

const PATCH_TIMEOUT_MS = 5000;

export enum ChangeKind {
  ADDED = 'ADDED',
  REMOVED = 'REMOVED',
  CHANGED = 'CHANGED',
}

export interface Difference<T> {
  name: string;
  change: ChangeKind;
  before: T | null;
  after: T | null;
}

export interface FileDifference extends Omit<Difference<string>, 'name'> {
  path: string;
  binary: boolean;
  executable?: boolean;
}

function compare<T>(
  from: ReadonlyMap<string, T>,
  to: ReadonlyMap<string, T>,
  same: (before: T, after: T) => boolean,
): Difference<T>[] {
  return [...new Set([...from.keys(), ...to.keys()])].sort().flatMap((name) => {
    const [before, after] = [from.get(name) ?? null, to.get(name) ?? null];
    if (before !== null && after !== null && same(before, after)) return [];
    const change =
      before === null ? ChangeKind.ADDED : after === null ? ChangeKind.REMOVED : ChangeKind.CHANGED;
    return [{ name, change, before, after }];
  });
}

export function compareFiles(from: FileTree, to: FileTree): FileDifference[] {
  return compare(from, to, (a, b) => a.equals(b)).map(({ name, change, before, after }) => {
    const binary = [before, after].some((bytes) => bytes && (!isUtf8(bytes) || bytes.includes(0)));
    const textOf = (bytes: Buffer | null): string | null => (binary ? null : (bytes?.toString() ?? null));
    return { path: name, change, binary, before: textOf(before), after: textOf(after) };
  });
}

/** Adds the files whose executable bit differs, given the paths that have it in each version. */
export function withExecutableBits(files: FileDifference[], from: string[], to: string[]): FileDifference[] {
  const byPath = new Map(files.map((file) => [file.path, file]));
  for (const path of [...from, ...to].filter((each) => from.includes(each) !== to.includes(each))) {
    const file = byPath.get(path) ?? {
      path,
      change: ChangeKind.CHANGED,
      binary: false,
      before: null,
      after: null,
    };
    if (file.change !== ChangeKind.REMOVED) byPath.set(path, { ...file, executable: to.includes(path) });
  }
  return [...byPath.keys()].sort().map((path) => byPath.get(path)!);
}

/** npm can lock several versions of one package, which are then listed together. */
export function compareLocks(from: Lock | null, to: Lock | null): Difference<string>[] {
  const versionsIn = (lock: Lock | null): Map<string, string> => {
    const versions = new Map<string, string>();
    for (const { name, version } of lock?.packages ?? [])
      versions.set(name, versions.has(name) ? `${versions.get(name)}, ${version}` : version);
    return versions;
  };
  return compare(versionsIn(from), versionsIn(to), Object.is);
}

export function compareParams(from: ParamsSchema, to: ParamsSchema): Difference<ParamField>[] {
  const byName = (fields: ParamsSchema): Map<string, ParamField> =>
    new Map(fields?.map((each) => [each.name, each]));
  return compare(byName(from), byName(to), isDeepStrictEqual);
}

/** A shortest patch can take quadratic time, so the search yields as it goes, and gives null when its time is over. */
export function patchOf({ path, binary, before, after }: FileDifference): Promise<string | null> {
  if (binary || before === after) return Promise.resolve(null);
  const [from, to] = [
    before === null ? '/dev/null' : `a/${path}`,
    after === null ? '/dev/null' : `b/${path}`,
  ];
  return new Promise((resolve) =>
    createTwoFilesPatch(from, to, before ?? '', after ?? '', undefined, undefined, {
      context: 3,
      headerOptions: FILE_HEADERS_ONLY,
      timeout: PATCH_TIMEOUT_MS,
      callback: (patch) => resolve(patch ?? null),
    }),
  );
}
