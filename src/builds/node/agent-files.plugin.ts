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
import type { FileTree } from '../../platform/storage/index.js';
import { ENTRYPOINT, SOURCE_FILE } from '../../runtimes/index.js';
import { GUEST } from '../../sandbox/index.js';
import { loadedPackage } from './packages.plugin.js';

export const NAMESPACE = 'pawl-agent';
const SUFFIXES = ['', '.ts', '.tsx', '.js', '.jsx', '.json', '/index.ts', '/index.tsx', '/index.js'];

export function loaderOf(path: string): Loader {
  if (path.endsWith('.json')) return 'json';
  return SOURCE_FILE.NODE.test(path) ? (posix.extname(path).replace(/^\.[cm]?/, '') as Loader) : 'text';
}

/** Serves a version's files from memory, so that no import can reach a file of the server's. */
export function agentFiles(files: FileTree, layer: string | null, loaded: Set<string>): Plugin {
  return {
    name: NAMESPACE,
    setup(build) {
      build.onResolve({ filter: /.*/ }, async (args) => {
        if (args.pluginData) return undefined;
        const isOwn = /^(\.\.?(\/|$)|\/)/.test(args.path);
        const found = isOwn ? findOwn(files, args) : await findPackage(build, layer, args);
        if (found) return found;
        // A dynamic import or a require may be optional, so it is left to fail when it runs.
        if (args.kind !== 'import-statement') return { external: true };
        const remedy = isOwn
          ? "It is not among the agent's files."
          : 'Add its package to "dependencies" in package.json.';
        return { errors: [{ text: `nothing provides "${args.path}". ${remedy}` }] };
      });
      build.onLoad({ filter: /.*/, namespace: NAMESPACE }, async ({ path }) => {
        loaded.add(path);
        const contents = files.get(path) ?? '';
        return {
          contents: await withOwnLocation(path, contents.toString()).catch(() => contents),
          loader: loaderOf(path),
        };
      });
    },
  };
}

function findOwn(files: FileTree, { importer, path }: OnResolveArgs): OnResolveResult | null {
  const stem = posix.relative(GUEST.code, posix.resolve(GUEST.code, posix.dirname(importer), path));
  // TypeScript has an import name the file that it would emit.
  const sources = [stem.replace(/\.([cm]?)js(x?)$/, '.$1ts$2'), stem.replace(/\.js$/, '.tsx')];
  const found = [...SUFFIXES.map((suffix) => posix.join('.', stem + suffix)), ...sources].find((each) =>
    files.has(each),
  );
  return found ? { path: found, namespace: NAMESPACE } : null;
}

async function findPackage(
  build: PluginBuild,
  layer: string | null,
  { path, kind }: OnResolveArgs,
): Promise<OnResolveResult | null> {
  if (path === 'pawl/agent') return { path: GUEST.nodeSdk, external: true };
  if (isBuiltin(path)) return { external: true };
  if (!layer) return null;
  const found = await build.resolve(path, { kind, resolveDir: '/', pluginData: true });
  if (!found.path.startsWith(`${layer}/`)) return null;
  const file = GUEST.layer.NODE + found.path.slice(layer.length);
  return kind === 'import-statement' && /\.[cm]?js$/.test(file)
    ? loadedPackage(file)
    : { path: file, external: true };
}

/** In a bundle every file would think that it is the entrypoint, and look for its data there. */
async function withOwnLocation(path: string, source: string): Promise<string> {
  if (
    path === ENTRYPOINT.NODE ||
    !SOURCE_FILE.NODE.test(path) ||
    !/import\.meta|__(dir|file)name/.test(source)
  )
    return source;
  const file = posix.join(GUEST.code, path);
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
      logLevel: 'silent',
    })
  ).code;
}
