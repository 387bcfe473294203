import { Injectable } from '@nestjs/common';
import { build, transform, type Message } from 'esbuild';
import { throwFaults, type Fault } from '../../platform/index.js';
import type { FileTree } from '../../platform/storage/index.js';
import { ENTRYPOINT, Runtime, SOURCE_FILE } from '../../runtimes/index.js';
import { GUEST, isBuildFailure, preloadFile, Sandbox, withEsbuild } from '../../sandbox/index.js';
import { MAX_FAULTS, type Compiler } from '../compiler.js';
import type { OpenLayer } from '../layers.js';
import { agentFiles, loaderOf, NAMESPACE } from './agent-files.plugin.js';
import { loadedPackages, PACKAGES_IMPORT, packagesOf } from './packages.plugin.js';

const BUNDLE = '__agent__.mjs';
const SOURCE_MAP = `${BUNDLE}.map`;
const OLDEST_NODE = 20;
const COMMON_JS_NAMES =
  `var require = globalThis.process.getBuiltinModule('node:module').createRequire(import.meta.url), ` +
  `__dirname = '${GUEST.code}', __filename = globalThis.process.argv[1];`;

/**
 * Bundles the agent's own files into one script. Its packages stay in the layer.
 * esbuild only reads, and runs no code, so it works in the server for the Node that the sandbox names.
 */
@Injectable()
export class NodeCompiler implements Compiler {
  readonly entry = BUNDLE;

  constructor(private readonly sandbox: Sandbox) {}

  async compile(files: FileTree, layer: OpenLayer | null): Promise<FileTree> {
    const [, major = OLDEST_NODE] = /^node-(\d+)/.exec(await this.sandbox.identify(Runtime.NODE)) ?? [];
    // esbuild would take a bare major for its first release, which lacks import attributes and cannot run the kit.
    return withEsbuild(() => this.attempt(files, layer?.folder ?? null, `node${major}.99`));
  }

  private async attempt(files: FileTree, layer: string | null, target: string): Promise<FileTree> {
    const loaded = new Set<string>();
    const faults: Fault[] = [];
    const note = (error: unknown): null => {
      if (!isBuildFailure(error)) throw error;
      faults.push(...error.errors.map(faultOf));
      return null;
    };
    const bundled = await bundle(files, layer, target, loaded).catch(note);
    const unreached = [...files].filter(
      ([path]) => SOURCE_FILE.NODE.test(path) && !loaded.has(path) && !/\.d\.[cm]?ts$/.test(path),
    );
    await Promise.all(
      unreached.map(([sourcefile, content]) =>
        transform(content, { sourcefile, loader: loaderOf(sourcefile), logLevel: 'silent' }).catch(note),
      ),
    );
    throwFaults(faults.slice(0, MAX_FAULTS));
    return bundled ?? new Map();
  }
}

async function bundle(
  files: FileTree,
  layer: string | null,
  target: string,
  loaded: Set<string>,
): Promise<FileTree> {
  const { outputFiles, metafile } = await build({
    entryPoints: [`./${ENTRYPOINT.NODE}`],
    outfile: `/${BUNDLE}`,
    absWorkingDir: '/',
    write: false,
    metafile: true,
    bundle: true,
    platform: 'node',
    format: 'esm',
    target,
    // Packages are found the way that Node itself will load them.
    mainFields: ['main'],
    conditions: [],
    nodePaths: layer ? [layer] : [],
    preserveSymlinks: true,
    tsconfigRaw: {},
    keepNames: true,
    treeShaking: false,
    sourcemap: 'linked',
    sourcesContent: false,
    banner: { js: COMMON_JS_NAMES },
    logLevel: 'silent',
    logLimit: MAX_FAULTS,
    plugins: [loadedPackages, agentFiles(files, layer, loaded)],
  });
  const textOf = (name: string): string => outputFiles.find(({ path }) => path === `/${name}`)?.text ?? '';
  const script = textOf(BUNDLE);
  const packages = packagesOf(script, Object.keys(metafile.outputs[BUNDLE]?.inputs ?? {}));
  return new Map([
    [
      BUNDLE,
      Buffer.from(
        packages.imports.length > 0 ? script.replace(COMMON_JS_NAMES, `${PACKAGES_IMPORT}$&`) : script,
      ),
    ],
    [SOURCE_MAP, Buffer.from(textOf(SOURCE_MAP).replaceAll(`"${NAMESPACE}:`, '"'))],
    preloadFile({ entry: BUNDLE, ...packages }),
  ]);
}

function faultOf({ text, location, pluginName }: Message): Fault {
  const plain = (words: string): string => words.replaceAll(`${NAMESPACE}:`, '');
  const code = pluginName || text.startsWith('No matching export') ? 'IMPORT_NOT_FOUND' : 'SYNTAX_ERROR';
  if (!location) return { code, message: plain(text) };
  const file = plain(location.file);
  return { code, message: `${file}, line ${location.line}: ${plain(text)}`, file, line: location.line };
}
