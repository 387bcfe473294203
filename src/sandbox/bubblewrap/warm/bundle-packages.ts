import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { build, type Metafile, type Plugin } from 'esbuild';
import { GUEST } from '../../sandbox.js';
import { isBuildFailure } from '../../with-esbuild.js';
import { LayerFiles } from './layer-files.js';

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
  const paths = imports.map((path) => layer + path.slice(GUEST.layer.NODE.length));
  const files = new LayerFiles(layer);
  const whole = await join(layer, paths, nodeVersion, files.plugin(new Set()));
  const left = whole && leftToNode(layer, whole.inputs, files);
  if (!whole || !left) return null;
  const rest = left.size > 0 ? await join(layer, paths, nodeVersion, files.plugin(left)) : whole;
  return rest?.script ?? null;
}

/**
 * The files that would behave otherwise in a bundle, with all that they load, so that none is there twice.
 * Null if one is an ES module, which a script cannot import.
 */
function leftToNode(layer: string, inputs: Metafile['inputs'], files: LayerFiles): Set<string> | null {
  const modules = new Map(Object.entries(inputs).map(([path, input]) => [resolve(layer, path), input]));
  const isCommonJs = (path: string): boolean => modules.get(path)?.format !== 'esm';
  const left = new Set([...files.placed, ...[...files.sloppy].filter(isCommonJs)]);
  for (const path of left) {
    const { format, imports = [] } = modules.get(path) ?? {};
    if (format === 'esm') return null;
    for (const each of imports) if (!each.external) left.add(resolve(layer, each.path));
  }
  return left;
}

async function join(
  layer: string,
  paths: string[],
  nodeVersion: string,
  plugin: Plugin,
): Promise<{ script: Buffer; inputs: Metafile['inputs'] } | null> {
  const result = await build({
    stdin: {
      contents: `${paths.map((path, index) => `import * as p${index} from ${JSON.stringify(path)};`).join('')}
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
    plugins: [plugin],
  }).catch((error: unknown) => {
    if (!isBuildFailure(error)) throw error;
  });
  const [output] = result?.outputFiles ?? [];
  return result && output ? { script: Buffer.from(output.contents), inputs: result.metafile.inputs } : null;
}
