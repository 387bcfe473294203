import { readFile, realpath } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { build, type Plugin } from 'esbuild';
import { GUEST } from '../../sandbox.js';
import { isBuildFailure } from '../../with-esbuild.js';

/** Code that asks where it is, or looks at the module system, would get another answer in a bundle. */
const KNOWS_ITS_PLACE =
  /\b(__dirname|__filename|import\.meta|createRequire|require\.\w|module\.(parent|paths|filename|require))/;
const STRICT = /^\s*(['"])use strict\1/m;

/**
 * One function that loads these files of a layer, in order. `imports` are their paths in a sandbox.
 * Null unless the bundle is sure to behave as the files do.
 */
export async function bundlePackages(
  folder: string,
  imports: string[],
  nodeVersion: string,
): Promise<Buffer | null> {
  const layer = await realpath(folder);
  const paths = imports.map((path) => JSON.stringify(layer + path.slice(GUEST.layer.NODE.length)));
  const strict = new Set<string>();
  const result = await build({
    stdin: {
      contents: `${paths.map((path, index) => `import * as p${index} from ${path};`).join('')}
        export default [${paths.map((_, index) => `p${index}`).join()}];`,
      resolveDir: '/',
      sourcefile: 'packages.mjs',
    },
    absWorkingDir: layer,
    write: false,
    metafile: true,
    bundle: true,
    platform: 'node',
    format: 'cjs',
    target: `node${nodeVersion}`,
    // A script cannot call `import()`.
    supported: { 'dynamic-import': false },
    mainFields: ['main'],
    conditions: [],
    nodePaths: [layer],
    tsconfigRaw: {},
    keepNames: true,
    treeShaking: false,
    ignoreAnnotations: true,
    minifyWhitespace: true,
    lineLimit: 200,
    banner: { js: '(function (module, require) { "use strict";' },
    footer: { js: '})' },
    logLevel: 'silent',
    logOverride: {
      'direct-eval': 'error',
      'indirect-require': 'error',
      'unsupported-dynamic-import': 'error',
      'unsupported-require-call': 'error',
    },
    plugins: [layerFiles(layer, strict)],
  }).catch((error: unknown) => {
    if (!isBuildFailure(error)) throw error;
  });
  const isSloppy = Object.entries(result?.metafile.inputs ?? {}).some(
    ([path, { format }]) => format === 'cjs' && !strict.has(`${layer}/${path}`),
  );
  const [output] = result?.outputFiles ?? [];
  return output && !isSloppy ? Buffer.from(output.contents) : null;
}

/** Keeps the bundler inside the layer, and notes the files that ask for strict mode, as the bundle does. */
function layerFiles(layer: string, strict: Set<string>): Plugin {
  const isInside = (path: string): boolean => path.startsWith(`${layer}/`);
  return {
    name: 'layer-files',
    setup(bundler) {
      // The folders above the layer may hold the server's own packages, which esbuild would try first.
      bundler.onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir, pluginData }) => {
        if (pluginData || isBuiltin(path)) return undefined;
        const near = await bundler.resolve(path, { kind, resolveDir, pluginData: true });
        if (near.errors.length > 0) return undefined;
        const found = isInside(near.path)
          ? near
          : await bundler.resolve(path, { kind, resolveDir: '/', pluginData: true });
        return isInside(found.path) ? { path: found.path } : { external: true };
      });
      bundler.onLoad({ filter: /.*/ }, async ({ path }) => {
        if (!isInside(path) || !/\.([cm]?js|json)$/.test(path)) throw new Error(`${path} cannot be bundled.`);
        const source = await readFile(path, 'utf8');
        if (KNOWS_ITS_PLACE.test(source)) throw new Error(`${path} depends on where it is.`);
        if (STRICT.test(source)) strict.add(path);
        return { contents: source, loader: path.endsWith('.json') ? 'json' : 'js' };
      });
    },
  };
}
