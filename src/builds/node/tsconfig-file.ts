// A project's tsconfig.json. It is read from memory, so that `extends` can reach no file of the server's.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { posix } from 'node:path';
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { DomainError, lineAt } from '../../platform/index.js';
import { foldersOf, type FileTree } from '../../platform/storage/index.js';
import { asTable, listOf, stringsIn, textIn, valueAt, type Table } from '../../runtimes/index.js';

const PACKAGES = 'node_modules/';
const MAX_FILES = 32;
/** Shared settings that projects install for development alone. These are all of theirs that change what code does. */
const WELL_KNOWN: [RegExp, Table][] = [
  [/^@tsconfig\/node(1[0246])\b/, { target: 'es2021' }],
  [/^@tsconfig\/node(\d+|-lts)\b/, { target: 'es2022' }],
  [/^@tsconfig\/node-ts\b/, { verbatimModuleSyntax: true }],
  [/^@tsconfig\/recommended\b/, { target: 'es2016' }],
  [/^@tsconfig\/strictest\b/, {}],
];

export interface Tsconfig {
  file: string;
  /** Its `compilerOptions`, over those that it extends. `baseUrl` and `paths` lead from the top of the agent's files. */
  options: Table;
}

/** The one nearest to the entrypoint holds for every file, as it does for tsc. */
export function readTsconfig(files: FileTree, entrypoint: string, layer: string | null): Tsconfig | null {
  const file = ['.', ...foldersOf(entrypoint)]
    .flatMap((folder) => ['jsconfig.json', 'tsconfig.json'].map((name) => posix.join(folder, name)))
    .findLast((path) => files.has(path));
  if (!file) return null;
  const { pathsFolder, ...options } = new TsconfigReader(files, layer, posix.dirname(file)).optionsOf(file);
  const base = stringsIn(options.baseUrl ?? pathsFolder)[0] ?? '.';
  const paths = Object.entries(asTable(options.paths)).map(([pattern, targets]) => [
    pattern,
    stringsIn(targets).map((target) => locate(target, base, posix.dirname(file))),
  ]);
  const [transformer] = listOf(options.plugins).flatMap((plugin) => stringsIn(valueAt(plugin, 'transform')));
  if (transformer)
    throw refusal(
      file,
      `the transformer "${transformer}" in "plugins" is not supported, since a build runs no package's code.`,
    );
  return { file, options: { ...options, paths: Object.fromEntries(paths) } };
}

class TsconfigReader {
  private count = 0;

  constructor(
    private readonly files: FileTree,
    private readonly layer: string | null,
    private readonly configDir: string,
  ) {}

  optionsOf(file: string): Table {
    if (++this.count > MAX_FILES)
      throw refusal(file, `"extends" goes in a circle, or through over ${MAX_FILES} files.`);
    const config = this.parse(file);
    const folder = posix.dirname(file);
    const own = { ...asTable(config.compilerOptions) };
    if (typeof own.baseUrl === 'string') own.baseUrl = locate(own.baseUrl, folder, this.configDir);
    if (own.paths) own.pathsFolder = folder;
    const inherited = stringsIn(config.extends).map((base) => this.inherit(base, file));
    return [...inherited, own].reduce((all, each) => ({ ...all, ...each }));
  }

  private inherit(base: string, from: string): Table {
    const isOwn = /^\.{0,2}[/\\]/.test(base);
    const stem = isOwn ? locate(base, posix.dirname(from), this.configDir) : posix.join(PACKAGES, base);
    const found = [stem, `${stem}.json`, `${stem}/tsconfig.json`].find((path) => this.read(path));
    if (found) return this.optionsOf(found);
    const known = WELL_KNOWN.find(([name]) => name.test(stem.replace(PACKAGES, '')));
    if (known) return known[1];
    const remedy = stem.startsWith(PACKAGES)
      ? 'is not installed. Move its package to "dependencies"'
      : "is not among the agent's files. Move it into the folder";
    throw refusal(from, `it extends "${base}", which ${remedy}, or copy in its settings.`);
  }

  private parse(file: string): Table {
    const text = textIn(new Map([[file, this.read(file) ?? Buffer.alloc(0)]]), file);
    const errors: ParseError[] = [];
    const config: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [error] = errors;
    if (!error) return asTable(config);
    const line = lineAt(text, error.offset);
    const problem = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    throw new DomainError('SYNTAX_ERROR', `${file}, line ${line}: ${problem}.`, { file, line });
  }

  /** `path` is normalised, so one that begins in the layer stays there. */
  private read(path: string): Buffer | undefined {
    if (!this.layer || !path.startsWith(PACKAGES) || path.includes('\0')) return this.files.get(path);
    const installed = posix.join(this.layer, path.slice(PACKAGES.length));
    return existsSync(installed) && statSync(installed).isFile() ? readFileSync(installed) : undefined;
  }
}

function locate(written: string, folder: string, configDir: string): string {
  const path = written.replaceAll('\\', '/');
  const [, rest] = /^\$\{configDir\}(.*)/.exec(path) ?? [];
  return rest === undefined ? posix.join(folder, path) : posix.join(configDir, rest);
}

const refusal = (file: string, problem: string): DomainError =>
  new DomainError('UNSUPPORTED', `${file}: ${problem}`, { file });
