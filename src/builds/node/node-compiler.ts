import { Injectable } from '@nestjs/common';
import { build, transform, type BuildFailure, type Message } from 'esbuild';
import { throwFaults, type Fault, type FileTree } from '../../platform/index.js';
import { ENTRYPOINT, SOURCE_FILE } from '../../runtimes/index.js';
import { GUEST } from '../../sandbox/index.js';
import { MAX_FAULTS, type Compiler } from '../compiler.js';
import { agentFiles, loaderOf, NAMESPACE } from './agent-files.plugin.js';

const BUNDLE = '__agent__.mjs';
const TARGET = `node${process.versions.node}`;
const COMMON_JS_NAMES =
  `import { createRequire as __createRequire } from 'node:module'; ` +
  `var require = __createRequire(import.meta.url), __dirname = '${GUEST.code}', __filename = process.argv[1];`;

/** Bundles the agent's own files into one script. Its packages stay in the layer. */
@Injectable()
export class NodeCompiler implements Compiler {
  readonly entry = BUNDLE;

  async compile(files: FileTree, layer: string | null): Promise<FileTree> {
    const loaded = new Set<string>();
    const faults: Fault[] = [];
    const note = (error: unknown): null => {
      if (!(error instanceof Object && 'errors' in error)) throw error;
      faults.push(...(error as BuildFailure).errors.map(faultOf));
      return null;
    };
    const bundled = await bundle(files, layer, loaded).catch(note);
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

async function bundle(files: FileTree, layer: string | null, loaded: Set<string>): Promise<FileTree> {
  const { outputFiles } = await build({
    entryPoints: [`./${ENTRYPOINT.NODE}`],
    outfile: `/${BUNDLE}`,
    absWorkingDir: '/',
    write: false,
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: TARGET,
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
    plugins: [agentFiles(files, layer, loaded)],
  });
  return new Map(
    outputFiles.map(({ path, text }) => [
      path.slice(1),
      Buffer.from(path.endsWith('.map') ? text.replaceAll(`"${NAMESPACE}:`, '"') : text),
    ]),
  );
}

function faultOf({ text, location, pluginName }: Message): Fault {
  const plain = (words: string): string => words.replaceAll(`${NAMESPACE}:`, '');
  const code = pluginName || text.startsWith('No matching export') ? 'IMPORT_NOT_FOUND' : 'SYNTAX_ERROR';
  if (!location) return { code, message: plain(text) };
  const file = plain(location.file);
  return { code, message: `${file}, line ${location.line}: ${plain(text)}`, file, line: location.line };
}
