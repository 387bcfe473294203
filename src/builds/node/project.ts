import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import type { TsconfigRaw } from 'esbuild';
import { resolve as resolveSubpath } from 'resolve.exports';
import { foldersOf, type FileTree } from '../../platform/storage/index.js';
import {
  asTable,
  findModule,
  findSource,
  readPackageJson,
  stringsIn,
  type Table,
} from '../../runtimes/index.js';
import { GUEST } from '../../sandbox/index.js';
import type { Source } from '../builder.js';
import { IN_A_SANDBOX } from '../site.js';
import { readTsconfig } from './tsconfig-file.js';

/** The settings that change what code does. The others are about types, or where the project's own build puts things. */
const MEANINGFUL = [
  ...['target', 'useDefineForClassFields', 'experimentalDecorators'],
  ...['verbatimModuleSyntax', 'preserveValueImports', 'importsNotUsedAsValues'],
  ...['jsx', 'jsxFactory', 'jsxFragmentFactory', 'jsxImportSource'],
];

export const isRelative = (specifier: string): boolean => /^(\.\.?(\/|$)|\/)/.test(specifier);
export const packageNameOf = (specifier: string): string => /^(@[^/]*\/)?[^/]*/.exec(specifier)?.[0] ?? '';

/** What a project's tsconfig.json and package.json say about its code. */
export class NodeProject {
  readonly files: FileTree;
  readonly isRead: boolean;
  readonly options: Table;
  private readonly hasTsconfig: boolean;
  private readonly manifests = new Map<string, Table>();

  constructor(
    { files, entrypoint, readsProject }: Source,
    layer: string | null,
    readonly site = IN_A_SANDBOX,
  ) {
    const tsconfig = readsProject ? readTsconfig(files, entrypoint, layer) : null;
    this.files = files;
    this.isRead = readsProject;
    this.options = tsconfig?.options ?? {};
    this.hasTsconfig = tsconfig !== null;
  }

  get tsconfigRaw(): TsconfigRaw {
    const options = Object.fromEntries(
      Object.entries(this.options).filter(([key]) => MEANINGFUL.includes(key)),
    );
    // These leave JSX to a later tool, and those tools import its runtime themselves.
    if (/^(preserve|react-native)$/i.test(stringsIn(options.jsx).join())) options.jsx = 'react-jsx';
    return this.hasTsconfig ? { compilerOptions: options } : {};
  }

  /** Whether the project's own tools would turn this file's imports into calls of `require`. */
  isCommonJs(file: string): boolean {
    if (!this.isRead || /\.[cm][jt]s$/.test(file)) return this.isRead && /\.c[jt]s$/.test(file);
    const { type } = this.manifestIn(this.packageOf(file));
    return type === undefined ? this.hasTsconfig : type === 'commonjs';
  }

  isDevelopmentOnly(specifier: string): boolean {
    return packageNameOf(specifier) in asTable(this.manifestIn('.').devDependencies);
  }

  /** The agent's own file that an import means, or else the name under which to look for a package. */
  resolve(specifier: string, importer: string, isRequire: boolean): { file?: string; outside?: string } {
    if (isRelative(specifier)) {
      const path = posix.resolve(GUEST.code, posix.dirname(importer), specifier);
      return { file: this.findFile(posix.relative(GUEST.code, path)) };
    }
    if (!this.isRead || isBuiltin(specifier) || specifier === 'pawl/agent') return { outside: specifier };
    const aliased = this.aliasesOf(specifier)
      .map((stem) => this.findFile(stem))
      .find(Boolean);
    if (aliased) return { file: aliased };
    const folder = this.packageOf(importer);
    const [target] = this.subpathsOf(specifier, this.manifestIn(folder), isRequire);
    if (target && isRelative(target)) return { file: findSource(this.files, posix.join(folder, target)) };
    return { outside: target ?? specifier };
  }

  /** Each pair of patterns that give the agent's files other names: as it is imported, and as the path that it means. */
  get patterns(): [imported: string, path: string][] {
    const aliases = { ...asTable(this.manifestIn('.').imports), ...asTable(this.options.paths) };
    return Object.entries(aliases).flatMap(([pattern, targets]) =>
      stringsIn(targets).map((target): [string, string] => [pattern, posix.normalize(target)]),
    );
  }

  private findFile(stem: string): string | undefined {
    const [main] = this.isRead ? stringsIn(this.manifestIn(stem).main) : [];
    return (main && findModule(this.files, posix.join(stem, main))) || findModule(this.files, stem);
  }

  /** As in TypeScript, an exact pattern wins, and then the one with the most before its star. */
  private aliasesOf(specifier: string): string[] {
    const [best] = Object.entries(asTable(this.options.paths))
      .map(([pattern, targets]) => ({ pattern, targets, star: matchStar(pattern, specifier) }))
      .filter(({ star }) => star !== undefined)
      .sort((a, b) => `${b.pattern}.*`.indexOf('*') - `${a.pattern}.*`.indexOf('*'));
    if (best) return stringsIn(best.targets).map((target) => target.replace('*', () => best.star ?? ''));
    // A file named after the package that it wraps still gets that package, as it does once tsc has built it.
    if (packageNameOf(specifier) in asTable(this.manifestIn('.').dependencies)) return [];
    return stringsIn(this.options.baseUrl).map((base) => posix.join(base, specifier));
  }

  /** By package.json's `imports`, or by its `exports` when the project imports itself by name. */
  private subpathsOf(specifier: string, manifest: Table, isRequire: boolean): string[] {
    if (!specifier.startsWith('#') && packageNameOf(specifier) !== manifest.name) return [];
    const conditions = stringsIn(this.options.customConditions);
    try {
      return resolveSubpath({ name: '.', ...manifest }, specifier, { require: isRequire, conditions }) ?? [];
    } catch {
      return [];
    }
  }

  private packageOf(file: string): string {
    return foldersOf(file).findLast((folder) => this.files.has(`${folder}/package.json`)) ?? '.';
  }

  private manifestIn(folder: string): Table {
    const file = posix.join(folder, 'package.json');
    if (this.files.has(file) && !this.manifests.has(file))
      this.manifests.set(file, readPackageJson(this.files, file));
    return this.manifests.get(file) ?? {};
  }
}

/** What the pattern's star stands for in the text, if the text fits it. */
export function matchStar(pattern: string, text: string): string | undefined {
  const [before = '', after] = pattern.split('*');
  if (after === undefined) return pattern === text ? '' : undefined;
  const fits = text.startsWith(before) && text.slice(before.length).endsWith(after);
  return fits ? text.slice(before.length, text.length - after.length) : undefined;
}
