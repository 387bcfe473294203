import { readFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { dirname } from 'node:path';
import { transform, type ImportKind, type Plugin, type PluginBuild } from 'esbuild';
import { GUEST } from '../../sandbox.js';

/** Code that asks where it is would get another answer in a bundle. */
const ASKS_ITS_PLACE = /\b(__dirname|__filename|require\.(resolve|main))/;
/** Code that looks at other modules, or hooks their loading, would miss those in a bundle. */
const WATCHES_MODULES =
  /\b(require\.(cache|extensions)|module\.(parent|children|paths|filename)|Module\.(_\w|prototype\.require))/;
/** The bundler does not see what these load. */
const OWN_REQUIRE = /\bcreateRequire\b|\bmodule\.require\b/;
const REQUIRED_NAME = /require\w*\("([^"]+)"\)/gi;
const STRICT = /^\s*(['"])use strict\1/m;

/** Reads a layer for the bundler, and notes what it learns of each file. All paths are the host's. */
export class LayerFiles {
  /** Files that do not ask for strict mode, which the bundle is in. */
  readonly sloppy = new Set<string>();
  /** Files that only Node's own loader can load. */
  readonly placed = new Set<string>();

  constructor(private readonly layer: string) {}

  /** In place of each file that is `left`, the bundle gets a line that has Node load it. */
  plugin(left: ReadonlySet<string>): Plugin {
    return {
      name: 'layer-files',
      setup: (bundler) => {
        bundler.onResolve({ filter: /^\// }, ({ importer }) =>
          left.has(importer) ? { external: true } : undefined,
        );
        bundler.onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir, pluginData }) => {
          if (pluginData || isBuiltin(path)) return undefined;
          const found = await this.find(bundler, path, kind, resolveDir);
          if (found === undefined) return undefined;
          return this.has(found) ? { path: found } : { external: true };
        });
        bundler.onLoad({ filter: /.*/ }, async ({ path }) => {
          if (!this.has(path)) throw new Error(`${path} is outside the layer.`);
          const inGuest = GUEST.layer.NODE + path.slice(this.layer.length);
          if (left.has(path))
            return { contents: `module.exports = require(${JSON.stringify(inGuest)});`, loader: 'js' };
          if (path.endsWith('.json')) return { contents: await readFile(path), loader: 'json' };
          return { contents: await this.read(bundler, path, left.size === 0), loader: 'js' };
        });
      },
    };
  }

  private has(path: string): boolean {
    return path.startsWith(`${this.layer}/`);
  }

  /** The folders above the layer may hold the server's own packages, which esbuild would try first. */
  private async find(
    bundler: PluginBuild,
    name: string,
    kind: ImportKind,
    folder: string,
  ): Promise<string | undefined> {
    const near = await bundler.resolve(name, { kind, resolveDir: folder, pluginData: true });
    if (near.errors.length > 0) return undefined;
    if (this.has(near.path)) return near.path;
    return (await bundler.resolve(name, { kind, resolveDir: '/', pluginData: true })).path;
  }

  private async read(bundler: PluginBuild, path: string, isFirstPass: boolean): Promise<string> {
    if (!/\.[cm]?js$/.test(path)) {
      this.placed.add(path);
      return '';
    }
    const source = await readFile(path, 'utf8');
    if (!STRICT.test(source)) this.sloppy.add(path);
    if (![ASKS_ITS_PLACE, WATCHES_MODULES, OWN_REQUIRE, /import\.meta/].some((words) => words.test(source)))
      return source;
    // A comment may have the same words.
    const { code } = await transform(source, {
      minifyWhitespace: true,
      legalComments: 'none',
      define: { 'import.meta': '__filename' },
    });
    if (WATCHES_MODULES.test(code)) throw new Error(`${path} looks at other modules.`);
    if (ASKS_ITS_PLACE.test(code)) this.placed.add(path);
    const required = OWN_REQUIRE.test(code) ? await this.checkOwnRequire(bundler, path, code) : [];
    for (const file of required) this.placed.add(file);
    // The first pass has to see what these load in turn. It finds them placed, so its bundle is not used.
    const imports = isFirstPass ? required.map((file) => `\n;import(${JSON.stringify(file)});`) : [];
    return source + imports.join('');
  }

  /**
   * A file that never asks for its path can only have one from a stack trace, which will be the bundle's.
   * So each name that it requires has to mean the same from the top of the layer, and Node loads that file.
   */
  private async checkOwnRequire(bundler: PluginBuild, path: string, code: string): Promise<string[]> {
    const names = [...code.matchAll(REQUIRED_NAME)].map(([, name]) => name!);
    if (this.placed.has(path) || names.length === 0) throw new Error(`${path} loads files unseen.`);
    const required: string[] = [];
    for (const name of names.filter((each) => !isBuiltin(each))) {
      const [near, fromTop] = await Promise.all(
        [dirname(path), '/'].map((folder) => this.find(bundler, name, 'require-call', folder)),
      );
      if (near !== fromTop) throw new Error(`${name} means something else to ${path}.`);
      if (near) required.push(near);
    }
    return required;
  }
}
