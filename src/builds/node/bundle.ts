import { SourceMap, type SourceMapPayload, type SourceMapping } from 'node:module';
import { pathToFileURL } from 'node:url';
import { build, type Message } from 'esbuild';
import type { Fault } from '../../platform/index.js';
import { isBuildFailure, type Preload } from '../../sandbox/index.js';
import { MAX_FAULTS } from '../compiler.js';
import { IN_A_SANDBOX, quoted, type Site } from '../site.js';
import { agentFiles, NAMESPACE, Reached, type Inputs } from './agent-files.plugin.js';
import { loadedPackages, packagesImport, packagesOf } from './packages.plugin.js';

const commonJsNames = ({ code }: Site): string =>
  `var require = globalThis.process.getBuiltinModule('node:module').createRequire(import.meta.url), ` +
  `__dirname = ${quoted(code)}, __filename = globalThis.process.argv[1];`;

export interface Plan extends Inputs {
  /** The agent's file that it runs. */
  script: string;
  /** What it is bundled from, if that is a script of Pawl's which imports the agent's. */
  starter?: string;
  /** The bundle's own name. */
  name: string;
  target: string;
}

export interface Bundle {
  reached: Reached;
  faults: Fault[];
  warnings: Fault[];
  /** The script and its source map, unless there are faults. */
  files: [string, Buffer][];
  packages: Pick<Preload, 'imports' | 'canBundle'>;
}

/** Joins a script and the agent's files that it imports. Its packages stay in the layer. */
export async function bundle(plan: Plan): Promise<Bundle> {
  const { project, layer, script, starter, name, target } = plan;
  const reached = new Reached();
  const { site } = project;
  const names = commonJsNames(site);
  const ownName = `globalThis.process.argv[1] = ${JSON.stringify(`${site.code}/${script}`)};`;
  try {
    const { outputFiles, metafile, warnings } = await build({
      entryPoints: [`\0${starter ?? script}`],
      outfile: `/${name}`,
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
      tsconfigRaw: project.tsconfigRaw,
      keepNames: true,
      treeShaking: false,
      sourcemap: 'linked',
      sourcesContent: false,
      // On an author's machine the bundle lies elsewhere, and a debugger has to find the files.
      ...(site !== IN_A_SANDBOX && { sourcesContent: true, sourceRoot: pathToFileURL(`${site.code}/`).href }),
      banner: { js: names + (project.isRead ? ownName : '') },
      logLevel: 'silent',
      logLimit: MAX_FAULTS,
      plugins: [loadedPackages, agentFiles(plan, reached)],
    });
    const textOf = (file: string): string => outputFiles.find(({ path }) => path === `/${file}`)?.text ?? '';
    const code = textOf(name);
    const packages = packagesOf(code, Object.keys(metafile.outputs[name]?.inputs ?? {}));
    const files: Bundle['files'] = [
      [
        name,
        Buffer.from(
          packages.imports.length > 0 ? code.replace(names, () => packagesImport(site) + names) : code,
        ),
      ],
      [`${name}.map`, Buffer.from(textOf(`${name}.map`).replaceAll(`"${NAMESPACE}:`, '"'))],
    ];
    const ours = warnings.filter(({ pluginName }) => pluginName).map((each) => faultOf(each, reached));
    return { reached, faults: [], warnings: ours, files, packages };
  } catch (error) {
    if (!isBuildFailure(error)) throw error;
    const faults = error.errors.map((each) => faultOf(each, reached));
    return { reached, faults, warnings: [], files: [], packages: { imports: [] } };
  }
}

export function faultOf({ text, location, pluginName }: Message, reached?: Reached): Fault {
  const plain = (words: string): string => words.replaceAll(`${NAMESPACE}:`, '');
  const code = pluginName || text.startsWith('No matching export') ? 'IMPORT_NOT_FOUND' : 'SYNTAX_ERROR';
  if (!location) return { code, message: plain(text) };
  const file = plain(location.file);
  const line = lineAsWritten(reached?.files.get(file)?.toString() ?? '', location.line, location.column);
  return { code, message: `${file}, line ${line}: ${plain(text)}`, file, line };
}

/** A file that was compiled once before it was bundled ends in a map of where its lines came from. */
function lineAsWritten(contents: string, line: number, column: number): number {
  const [, encoded] = /\n\/\/# sourceMappingURL=data:application\/json;base64,(\S+)\s*$/.exec(contents) ?? [];
  try {
    const map = new SourceMap(
      JSON.parse(Buffer.from(encoded ?? '', 'base64').toString()) as SourceMapPayload,
    );
    return ((map.findEntry(line - 1, column) as Partial<SourceMapping>).originalLine ?? line - 1) + 1;
  } catch {
    return line;
  }
}
