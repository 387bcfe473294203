import { posix } from 'node:path';
import { decodeText, DomainError } from '../platform/index.js';
import { readUploads, type FileTree, type Upload, type UploadLimits } from '../platform/storage/index.js';
import { ENTRYPOINT, entrypointOf, REQUIREMENTS_FILE, Runtime, SOURCE_FILE } from '../runtimes/index.js';

export interface Entrypoint {
  path: string;
  /** Whether it differs from the one that the files would have by themselves. */
  isNamed: boolean;
}

/** An upload as a version stores it: source files become plain UTF-8, and data stays as it came. */
export function readAgentFiles(runtime: Runtime, uploads: readonly Upload[], limits: UploadLimits): FileTree {
  const entrypoint = ENTRYPOINT[runtime];
  const files = new Map<string, Buffer>();
  for (const [given, content] of readUploads(uploads, limits)) {
    // On Windows and macOS, Requirements.txt is requirements.txt.
    const special = [entrypoint, REQUIREMENTS_FILE[runtime]].find((name) => name === given.toLowerCase());
    const path = special ?? given;
    files.set(
      path,
      special || SOURCE_FILE[runtime].test(path) ? Buffer.from(decodeText(content, path)) : content,
    );
  }
  return files;
}

/** The paths that a save makes executable, and those of which it does not say. */
export interface ExecutableBits {
  set: string[];
  unsaid: string[];
}

/** `files` are what `readAgentFiles` made of `uploads`, and so in their order. */
export function readExecutableBits(files: FileTree, uploads: readonly Upload[]): ExecutableBits {
  const having = (bit: boolean | null): string[] =>
    [...files.keys()].filter((_, index) => (uploads[index]?.executable ?? null) === bit);
  return { set: having(true), unsaid: having(null) };
}

export function chooseEntrypoint(runtime: Runtime, files: FileTree, named?: string): Entrypoint {
  const own = entrypointOf(runtime, files);
  const path = named === undefined ? own : findNamed(runtime, files, named);
  if (path) return { path, isNamed: path !== own };
  const misplaced = [...files.keys()].find((each) => /(^|\/)(agent|main|index)\.[^/]+$/i.test(each));
  const hint = misplaced ? `There is ${misplaced}: move or rename it` : 'Add it';
  throw new DomainError(
    'NO_ENTRYPOINT',
    `This agent starts at ${ENTRYPOINT[runtime]}, at the top of its files. ${hint}, or name another file with --entrypoint.`,
    { file: ENTRYPOINT[runtime] },
  );
}

function findNamed(runtime: Runtime, files: FileTree, named: string): string {
  const path = posix.normalize(named.normalize('NFC').replaceAll('\\', '/'));
  const refuse = (problem: string): DomainError =>
    new DomainError('NO_ENTRYPOINT', `The entrypoint ${JSON.stringify(named.slice(0, 200))} ${problem}.`, {
      field: 'entrypoint',
    });
  if (!files.has(path)) throw refuse("is not among the agent's files. Give its path from the top of them");
  if (SOURCE_FILE[runtime].test(path)) return path;
  throw refuse(`is not a ${runtime === Runtime.PYTHON ? 'Python' : 'TypeScript or JavaScript'} file`);
}
