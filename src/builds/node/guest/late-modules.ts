// Goes into a bundle whose code names other files of the agent's only as it runs, and finds what the build made of them.
import childProcess from 'node:child_process';
import { createRequire, syncBuiltinESMExports } from 'node:module';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import workerThreads from 'node:worker_threads';

type ByFile<T> = Record<string, T | undefined>;
type Options = { execArgv?: string[] } | undefined;

export interface LateModules {
  /** Each way to write a file's name, and the file. */
  names: ByFile<string>;
  imports: ByFile<() => Promise<unknown>>;
  requires: ByFile<() => unknown>;
  /** The bundles of the files that a thread or a process may be started from. */
  scripts: ByFile<string>;
}

const LOADER = /\b(tsx|ts-node|swc-node|esbuild-register|jiti|strip-types|transform-types)\b/;

export function serve({ names, imports, requires, scripts }: LateModules): void {
  const fileOf = (name: string): string => (Object.hasOwn(names, name) && names[name]) || '';
  Object.assign(globalThis, {
    async __pawlImport(from: string, specifier: unknown): Promise<unknown> {
      const name = nameOf(specifier, dirname(from));
      const own = imports[fileOf(name)];
      if (own) return own();
      if (!name.endsWith('.json')) return import(name) as Promise<unknown>;
      const data = createRequire(from)(name) as object;
      return { ...data, default: data };
    },
    __pawlRequire(from: string, specifier: unknown): unknown {
      const own = requires[fileOf(nameOf(specifier, dirname(from)))];
      return own ? own() : createRequire(from)(specifier as string);
    },
    __pawlResolve: (from: string, specifier: string, options?: { paths?: string[] }): string =>
      fileOf(nameOf(specifier, dirname(from))) || createRequire(from).resolve(specifier, options),
  });
  if (Object.keys(scripts).length > 0)
    redirectStarts((name) => scripts[fileOf(resolve(nameOf(name, process.cwd())))]);
}

/** An absolute path, or the name of a package or an alias. */
function nameOf(specifier: unknown, folder: string): string {
  const name = String(specifier);
  if (name.startsWith('file:')) return fileURLToPath(name);
  return /^\.{0,2}\//.test(name) ? resolve(folder, name) : name;
}

function redirectStarts(bundleOf: (script: unknown) => string | undefined): void {
  const ofScript = ([script, ...rest]: unknown[]): unknown[] => {
    const bundle = bundleOf(script);
    return bundle ? [bundle, ...rest.map(withoutLoaderOptions)] : [script, ...rest];
  };
  const ofCommand = (given: unknown[]): unknown[] => {
    const [command, words, ...rest] = given;
    if ((command !== 'node' && command !== process.execPath) || !Array.isArray(words)) return given;
    const at = words.findIndex(bundleOf);
    if (at === -1) return given;
    const [flags, [script, ...args]] = [words.slice(0, at) as string[], words.slice(at) as string[]];
    return [command, [...withoutLoaders(flags), bundleOf(script), ...args], ...rest];
  };
  const redirected = <T extends object>(start: T, change: (given: unknown[]) => unknown[]): T =>
    new Proxy(start, {
      apply: (target, self, given): unknown => Reflect.apply(target as () => void, self, change(given)),
      construct: (target, given, kind): object =>
        Reflect.construct(target as () => void, change(given), kind) as object,
    });
  Object.assign(workerThreads, { Worker: redirected(workerThreads.Worker, ofScript) });
  Object.assign(childProcess, { fork: redirected(childProcess.fork, ofScript) });
  for (const name of ['spawn', 'spawnSync', 'execFile', 'execFileSync'] as const)
    Object.assign(childProcess, { [name]: redirected(childProcess[name], ofCommand) });
  syncBuiltinESMExports();
}

function withoutLoaderOptions(options: unknown): unknown {
  const flags = (options as Options)?.execArgv;
  return flags ? { ...(options as object), execArgv: withoutLoaders(flags) } : options;
}

/** On its author's machine, something such as `--import tsx` compiled the script. It is not installed here. */
const withoutLoaders = (flags: string[]): string[] =>
  flags.filter((flag, at) => {
    const takesNext = /^(-r|--require|--import|--(experimental-)?loader)$/.test(flag);
    return !LOADER.test(takesNext ? (flags[at + 1] ?? '') : flag);
  });
