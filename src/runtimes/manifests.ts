// The files in which a project describes itself. The command line bundles this file too.
import { parse, TomlError } from 'smol-toml';
import { decodeText, DomainError, isRecord, unseenFaultIn } from '../platform/pure.js';

export type Table = Record<string, unknown>;
export type ProjectFiles = ReadonlyMap<string, Buffer>;

export const PYPROJECT = 'pyproject.toml';

/** What lies under a dotted path, such as `tool.poetry.name`. */
export const valueAt = (root: unknown, path: string): unknown =>
  path.split('.').reduce((value, key) => (isRecord(value) ? value[key] : undefined), root);

export const tableAt = (root: unknown, path: string): Table => asTable(valueAt(root, path));

export const asTable = (value: unknown): Table => (isRecord(value) ? value : {});

/** Takes one value for a list of one, as many of these formats do. */
export const listOf = (value: unknown): unknown[] => (value === undefined ? [] : [value].flat());
export const stringsIn = (value: unknown): string[] =>
  listOf(value).filter((each) => typeof each === 'string');

export function textIn(files: ProjectFiles, file: string): string {
  return decodeText(files.get(file) ?? Buffer.alloc(0), file).replace(/\r\n?/g, '\n');
}

export function parseToml(text: string, file: string): Table {
  try {
    return parse(text, { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const { line, column, message } = error;
    const cause = unseenFaultIn(text.split('\n')[line - 1]?.[column - 1]) ?? message.split('\n', 1).join();
    throw new DomainError('SYNTAX_ERROR', `${file}, line ${line}: ${cause}`, { file, line });
  }
}

/** Empty if there is no such file. */
export const readPyproject = (files: ProjectFiles): Table => parseToml(textIn(files, PYPROJECT), PYPROJECT);

/** Empty if there is no such file, or if it is damaged, which the reader of its dependencies reports. */
export function readPackageJson(files: ProjectFiles, file = 'package.json'): Table {
  try {
    return asTable(JSON.parse(textIn(files, file)));
  } catch {
    return {};
  }
}
