// Readies a folder on its author's own machine, by the same rules as a build. Its packages are the ones installed there.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { DomainError, messageOf } from '../platform/index.js';
import { writeTree } from '../platform/storage/index.js';
import { SOURCE_FILE } from '../runtimes/index.js';
import { preloadFile } from '../sandbox/index.js';
import type { Source } from './builder.js';
import { BUNDLE, compileProject } from './node/node-compiler.js';
import { NodeProject } from './node/project.js';
import { Sources } from './node/sources.js';
import { projectFiles, readProject, type Start } from './python/project.js';
import type { Site } from './site.js';

const SURVEY = join(import.meta.dirname, 'python', 'guest', '_pawl_survey.py');
const OLDEST_PYTHON_MINOR = 10;

export interface Readied {
  interpreter: string;
  /** The script that a launch names. */
  entry: string;
  /** The texts in which a run's places lie, by their paths. */
  scripts: Record<string, string>;
}

interface Survey {
  executable: string;
  version: [number, number];
  /** Where it installs packages. */
  packages: string;
  start: Start;
}

export async function readyPython(
  { files, entrypoint: entry }: Source,
  site: Site,
  python: string,
): Promise<Readied> {
  const project = readProject(files, entry);
  const sources = [...files].filter(([path]) => SOURCE_FILE.PYTHON.test(path));
  const scripts = Object.fromEntries(sources.map(([path, content]) => [path, content.toString()]));
  const { roots, functions } = project;
  const asked = { entry, text: scripts[entry], paths: Object.keys(scripts), roots, functions };
  const { executable, start } = await surveyPython(python, asked);
  await writeTree(site.build, new Map(projectFiles(project, start, site)));
  return { interpreter: executable, entry, scripts };
}

export async function readyNode(source: Source, site: Site): Promise<Readied> {
  const layer = packagesAbove(site.code);
  const [project, sources] = [new NodeProject(source, layer, site), new Sources()];
  const rewritten = await sources.rewrite(project).finally(() => sources.onApplicationShutdown());
  const major = parseInt(process.versions.node);
  const { files, packages } = await compileProject({ project, layer, rewritten }, source.entrypoint, major);
  const built = new Map([...files, preloadFile({ entry: BUNDLE, ...packages })]);
  await writeTree(site.build, built);
  // For a package whose name is computed as the agent runs.
  if (layer) await symlink(layer, join(site.build, 'node_modules'));
  return { interpreter: process.execPath, entry: BUNDLE, scripts: { [BUNDLE]: String(built.get(BUNDLE)) } };
}

export async function surveyPython(python: string, asked: object | null = null): Promise<Survey> {
  const refuse = (problem: string): DomainError =>
    new DomainError(
      'NO_PYTHON',
      `${python} ${problem}. Activate a virtual environment, or name an interpreter with --python.`,
    );
  const running = promisify(execFile)(python, ['-B', SURVEY]);
  running.child.stdin?.on('error', () => undefined).end(JSON.stringify(asked));
  const { stdout } = await running.catch((error: unknown) => {
    throw refuse(`cannot be run (${messageOf(error).trim().split('\n').at(-1)})`);
  });
  const survey = JSON.parse(stdout.trim().split('\n').at(-1) ?? '') as Survey;
  if (survey.version[1] >= OLDEST_PYTHON_MINOR) return survey;
  throw refuse(`is Python ${survey.version.join('.')}, and Pawl needs 3.${OLDEST_PYTHON_MINOR} or later`);
}

function packagesAbove(folder: string): string | null {
  if (existsSync(join(folder, 'node_modules'))) return join(folder, 'node_modules');
  return folder === dirname(folder) ? null : packagesAbove(dirname(folder));
}
