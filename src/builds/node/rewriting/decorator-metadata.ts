// The metadata names the types of what is decorated, which only TypeScript's own checker can tell.
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import type TypeScript from 'typescript';

export interface Program {
  texts: Map<string, string>;
  /** For each file, the agent's own files that its imports lead to. */
  links: Map<string, Map<string, string | undefined>>;
  decorated: string[];
  /** As tsconfig.json has them. */
  options: object;
  strictNullChecks: boolean;
}

const ROOT = '/project/';

/** Compiles the decorated files to JavaScript. One with a syntax error is left for esbuild to report. */
export function emitDecoratorMetadata({
  texts,
  links,
  decorated,
  options,
  strictNullChecks,
}: Program): Map<string, string> {
  // It takes half a second to load, which the other task need not wait for.
  const ts = createRequire(import.meta.url)('typescript') as typeof TypeScript;
  const { target = ts.ScriptTarget.ESNext, ...given } = ts.convertCompilerOptionsFromJson(
    options,
    ROOT,
  ).options;
  const settings: TypeScript.CompilerOptions = {
    useDefineForClassFields: target >= ts.ScriptTarget.ES2022,
    ...given,
    ...{ target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.Preserve, jsx: ts.JsxEmit.Preserve },
    ...{ emitDecoratorMetadata: true, strictNullChecks, inlineSourceMap: true, preserveConstEnums: true },
    ...{ lib: ['lib.es2022.d.ts'], types: [], alwaysStrict: false },
  };
  const libraries = dirname(ts.getDefaultLibFilePath(settings));
  const readFile = (path: string): string | undefined => {
    if (path.startsWith(ROOT)) return texts.get(path.slice(ROOT.length));
    return dirname(path) === libraries ? ts.sys.readFile(path) : undefined;
  };
  const host: TypeScript.CompilerHost = {
    ...ts.createCompilerHost(settings),
    readFile,
    fileExists: (path) => readFile(path) !== undefined,
    getSourceFile(path, version) {
      const text = readFile(path);
      return text === undefined ? undefined : ts.createSourceFile(path, text, version);
    },
    // A type from a package stays unknown, and so is looked at when the agent runs.
    resolveModuleNameLiterals: (names, importer) =>
      names.map(({ text }) => {
        const file = links.get(importer.slice(ROOT.length))?.get(text) ?? '';
        const [extension] = /\.[cm]?tsx?$/.exec(file) ?? [];
        return { resolvedModule: extension ? { resolvedFileName: ROOT + file, extension } : undefined };
      }),
  };
  const program = ts.createProgram(
    decorated.map((path) => ROOT + path),
    settings,
    host,
  );
  const emitted = new Map<string, string>();
  for (const path of decorated) {
    const source = program.getSourceFile(ROOT + path);
    if (source && program.getSyntacticDiagnostics(source).length === 0)
      program.emit(source, (_, code) => emitted.set(path, code));
  }
  return emitted;
}
