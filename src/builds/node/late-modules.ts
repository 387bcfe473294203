// The files that an agent names only as it runs: in a computed `import()` or `require()`, or to start a worker.
import { join, posix } from 'node:path';
import type { Fault } from '../../platform/index.js';
import { findModule, findSource, Runtime } from '../../runtimes/index.js';
import { readProgram } from '../../sandbox/index.js';
import { exactly } from './agent-files.plugin.js';
import { bundle, type Bundle, type Plan } from './bundle.js';
import { matchStar, type NodeProject } from './project.js';
import { isCode } from './sources.js';

const KIT = '__pawl__/late-modules.js';
const TABLE = '__pawl__/table.js';
const STARTER = '__pawl__/start.js';

const FOR_DEVELOPERS = /(^|\/)(tests?|__tests__|__mocks__|coverage)\/|\.(test|spec|config)\.\w+$/;
const STARTS_SCRIPTS = /\bnew (\w+\.)?Worker\(|\b(fork|pool)\(|\bexecPath\b|\(['"]node['"],/;
const IS_WORKER =
  /\b(parentPort|workerData|isMainThread)\b|\bprocess\.(send\b|on\(['"]message)|\bworkerpool\b/;
const KNOWS_ITS_NAME = /__filename|import\.meta\.filename|process\.argv\[1\]|\(import\.meta\.url\)/;
const IMPORTED = /\b(from|import|require)[\s(]*(['"])[^'"\n]*\2/g;
const SCRIPT_NAME = /([\w.-]{1,200})\.[cm]?[jt]sx?['"`]/g;
const MAX_SCRIPTS = 50;

/** Adds to a bundle that has no faults whatever its code may ask for later. */
export async function withLateModules(plan: Plan, first: Bundle): Promise<Bundle> {
  const scripts = findScripts(plan.project, first);
  const names = new Map(scripts.map(({ file }, index) => [file, `__worker_${index}__.mjs`]));
  const main = await complete(plan, first, names);
  for (const { file, isNamed } of scripts) {
    const own = { ...plan, script: file, name: names.get(file) as string, isMain: false };
    const alone = await bundle(own);
    const worker = alone.faults.length > 0 ? alone : await complete(own, alone, names);
    main.files.push(...worker.files);
    if (!isNamed) continue;
    main.warnings.push(
      ...worker.warnings,
      ...worker.faults.map((fault) => foreseen(fault, `starts ${file}`)),
    );
    for (const name of worker.reached.packages) main.reached.packages.add(name);
  }
  return main;
}

/** The files that a thread or a process may be started from: those that the code names, and those written for it. */
function findScripts({ files }: NodeProject, { reached }: Bundle): { file: string; isNamed: boolean }[] {
  const texts = [...reached.files.keys()].filter(isCode).map((file) => files.get(file)?.toString() ?? '');
  if (!texts.some((text) => STARTS_SCRIPTS.test(text))) return [];
  const named = new Set(
    texts.flatMap((text) => [...text.replace(IMPORTED, '').matchAll(SCRIPT_NAME)].map(([, stem]) => stem)),
  );
  const isWritten = (text: string): boolean =>
    IS_WORKER.test(text) || (STARTS_SCRIPTS.test(text) && KNOWS_ITS_NAME.test(text));
  return [...files]
    .filter(([file]) => isCode(file))
    .map(([file, content]) => ({ file, content, isNamed: named.has(posix.parse(file).name) }))
    .filter(
      ({ file, content, isNamed }) =>
        isNamed || (!FOR_DEVELOPERS.test(file) && isWritten(content.toString())),
    )
    .sort((a, b) => Number(b.isNamed) - Number(a.isNamed))
    .slice(0, MAX_SCRIPTS);
}

/**
 * Bundles again, with a table of all of the agent's code. One bundle holds it all, so that each module runs once,
 * however it is reached. A file that cannot be bundled fails only the run that asks for it.
 */
async function complete(plan: Plan, first: Bundle, scripts: Map<string, string>): Promise<Bundle> {
  const { project, script } = plan;
  const inGuest = (path: string): string => posix.join(project.site.code, path);
  const uses = (helper: string): boolean =>
    [...first.reached.files.keys()].some((file) => plan.rewritten.get(file)?.includes(helper));
  const [imports, requires] = [uses('__pawlImport('), uses('__pawlRequire(')];
  if (!imports && !requires && !uses('__pawlResolve(') && scripts.size === 0) return first;

  const code = [...project.files.keys()].filter(
    (file) => isCode(file) && (!FOR_DEVELOPERS.test(file) || first.reached.files.has(file)),
  );
  const loaders = (call: string): string[] =>
    code
      .filter((file) => file !== script)
      .map((file) => `${JSON.stringify(inGuest(file))}: () => ${call}(${exactly(file)}),`);
  const bundles = Object.fromEntries(
    [...scripts].map(([file, name]) => [inGuest(file), posix.join(project.site.build, name)]),
  );
  const table = [
    `import { serve } from ${exactly(KIT)};`,
    `serve({ names: ${JSON.stringify(namesOf(project, [...code, ...scripts.keys()]))}, scripts: ${JSON.stringify(bundles)},`,
    ...['imports: {', ...(imports || requires ? loaders('import') : []), '},'],
    ...['requires: {', ...(requires ? loaders('require') : []), '} });'],
  ];
  const kit = await readProgram(Runtime.NODE, [join(import.meta.dirname, 'guest')]);
  const rewritten = new Map(plan.rewritten)
    .set(KIT, kit.files.get('late-modules.js')?.toString() ?? '')
    .set(STARTER, `import ${exactly(TABLE)}; import ${exactly(script)};`);
  const warnings = [...first.warnings];
  for (;;) {
    const whole = await bundle({
      ...plan,
      starter: STARTER,
      rewritten: rewritten.set(TABLE, table.join('\n')),
    });
    let isMended = false;
    for (const fault of whole.faults) {
      const { file = '', line = 0, message } = fault;
      const failing = `module.exports = {}; throw new Error(${JSON.stringify(message)});`;
      // A file with a top-level await cannot be required.
      if (file === TABLE && table[line - 1]) table[line - 1] = '';
      else if (
        first.reached.files.has(file) ||
        !project.files.has(file) ||
        rewritten.get(file)?.startsWith('module.exports = {}; throw')
      )
        continue;
      else {
        rewritten.set(file, failing);
        warnings.push(foreseen(fault, `loads ${file}`));
      }
      isMended = true;
    }
    if (!isMended) return { ...whole, warnings, reached: first.reached };
  }
}

const foreseen = (fault: Fault, deed: string): Fault => ({
  ...fault,
  message: `${fault.message} A run that ${deed} will fail.`,
});

/** Every way in which a running agent may name these files. */
function namesOf({ files, patterns, site }: NodeProject, code: string[]): Record<string, string> {
  const inGuest = (path: string): string => posix.join(site.code, path);
  const names = code.flatMap((file) => {
    const stem = file.replace(/\.\w+$/, '');
    const emitted = file.replace(/\.([cm]?)tsx?$/, '.$1js');
    const paths = [file, emitted, stem, posix.dirname(file)].filter(
      (path) => findModule(files, path) === file,
    );
    const built = ['dist', 'build'].map((folder) => emitted.replace(/^(src\/)?/, `${folder}/`));
    const aliases = patterns.flatMap(([imported, pattern]) =>
      paths.flatMap((path) =>
        [matchStar(pattern, path)].flatMap((star) => (star ? imported.replace('*', () => star) : [])),
      ),
    );
    const absolute = [...paths, ...built.filter((path) => findSource(files, path) === file)].map(inGuest);
    return [...absolute, ...aliases].map((name) => [name, inGuest(file)] as const);
  });
  return Object.fromEntries(names);
}
