import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  transform,
  type Loader,
  type OnResolveArgs,
  type OnResolveResult,
  type Plugin,
  type PluginBuild,
} from 'esbuild';
import { ENTRYPOINT, SOURCE_FILE } from '../../runtimes/index.js';
import { GUEST } from '../../sandbox/index.js';
import { IN_A_SANDBOX } from '../site.js';
import { loadedPackage } from './packages.plugin.js';
import { isRelative, packageNameOf, type NodeProject } from './project.js';

export const NAMESPACE = 'pawl-agent';

/** What one bundle is made from. */
export interface Inputs {
  project: NodeProject;
  layer: string | null;
  /** Scripts that take the place of the agent's own files, or are added to them. */
  rewritten: ReadonlyMap<string, string>;
  /** Whether the launcher loads its packages, which it does for the agent's main thread alone. */
  isMain: boolean;
}

/** What went into it. */
export class Reached {
  /** Each of the agent's files, as esbuild was given it. */
  readonly files = new Map<string, string | Buffer>();
  /** The packages that they import, other than by `import()`. */
  readonly packages = new Set<string>();
}

export function loaderOf(path: string): Loader {
  if (path.endsWith('.json')) return 'json';
  return SOURCE_FILE.NODE.test(path) ? (posix.extname(path).replace(/^\.[cm]?/, '') as Loader) : 'text';
}

/** Serves a version's files from memory, so that no import can reach a file of the server's. */
export function agentFiles(inputs: Inputs, reached: Reached): Plugin {
  const { project, rewritten } = inputs;
  return {
    name: NAMESPACE,
    setup(build) {
      build.onResolve({ filter: /.*/ }, async (args) => {
        if (args.pluginData) return undefined;
        const { path, importer, kind } = args;
        if (path.startsWith('\0')) return { path: path.slice(1), namespace: NAMESPACE };
        const { file, outside } = project.resolve(path, importer, kind === 'require-call');
        if (file) return { path: file, namespace: NAMESPACE };
        const found = outside && (await findPackage(build, inputs, { ...args, path: outside }));
        if (!found) return missing(project, args);
        if (kind !== 'dynamic-import') reached.packages.add(packageNameOf(outside));
        return found;
      });
      build.onLoad({ filter: /.*/, namespace: NAMESPACE }, async ({ path }) => {
        const source = rewritten.get(path) ?? project.files.get(path) ?? '';
        const contents = await withOwnLocation(project, path, source.toString()).catch(() => source);
        reached.files.set(path, contents);
        return { contents, loader: loaderOf(path) };
      });
    },
  };
}

/** How a script that Pawl adds names exactly one file. */
export const exactly = (path: string): string => JSON.stringify(`\0${path}`);

function missing(project: NodeProject, { path, kind }: OnResolveArgs): OnResolveResult {
  const text = `nothing provides "${path}". ${remedyFor(project, path)}`;
  if (kind === 'import-statement') return { errors: [{ text }] };
  // A dynamic import or a require may be optional.
  return {
    external: true,
    warnings: [{ text: `${text} Unless that is caught, a run that gets to this line will fail.` }],
  };
}

function remedyFor(project: NodeProject, specifier: string): string {
  if (isRelative(specifier)) return "It is not among the agent's files.";
  if (specifier.startsWith('#')) return `"imports" in package.json leads to none of the agent's files.`;
  if (/^[@~]\//.test(specifier)) return `"paths" in tsconfig.json leads to none of the agent's files.`;
  if (project.site !== IN_A_SANDBOX)
    return 'Add its package to "dependencies" in package.json, and install it.';
  return project.isDevelopmentOnly(specifier)
    ? 'Move its package from "devDependencies" to "dependencies" in package.json.'
    : 'Add its package to "dependencies" in package.json.';
}

async function findPackage(
  build: PluginBuild,
  { project, layer, isMain }: Inputs,
  { path, kind, importer }: OnResolveArgs,
): Promise<OnResolveResult | null> {
  if (path === 'pawl/agent') return { path: `${project.site.kit}/agent.js`, external: true };
  if (isBuiltin(path)) return { path, external: true };
  if (!layer) return null;
  const isLocal = project.site !== IN_A_SANDBOX;
  const found = await build.resolve(path, {
    kind,
    resolveDir: isLocal ? project.site.code : '/',
    pluginData: true,
  });
  if (isLocal ? !found.path : !found.path.startsWith(`${layer}/`)) return null;
  const file = isLocal ? found.path : GUEST.layer.NODE + found.path.slice(layer.length);
  return kind === 'import-statement' && /\.[cm]?js$/.test(file)
    ? loadedPackage(file, { isPreloaded: isMain, asCommonJs: project.isCommonJs(importer) })
    : { path: file, external: true };
}

/** In a bundle every file would think that it is the bundle, and look for its data there. */
async function withOwnLocation(project: NodeProject, path: string, source: string): Promise<string> {
  if (
    (path === ENTRYPOINT.NODE && !project.isRead) ||
    !SOURCE_FILE.NODE.test(path) ||
    !project.files.has(path) ||
    !/import\.meta|__(dir|file)name/.test(source)
  )
    return source;
  const file = posix.join(project.site.code, path);
  const [filename, dirname, url] = [file, posix.dirname(file), pathToFileURL(file).href].map((each) =>
    JSON.stringify(each),
  ) as [string, string, string];
  const define = {
    __filename: filename,
    __dirname: dirname,
    'import.meta.filename': filename,
    'import.meta.dirname': dirname,
    'import.meta.url': url,
  };
  return (
    await transform(source, {
      loader: loaderOf(path),
      sourcefile: path,
      sourcemap: 'inline',
      define,
      keepNames: project.isRead,
      tsconfigRaw: project.tsconfigRaw,
      logLevel: 'silent',
    })
  ).code;
}
