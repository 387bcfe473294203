import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { Injectable } from '@nestjs/common';
import semver from 'semver';
import type { FileTree } from '../../platform/storage/index.js';
import { readPackageJson, Runtime, stringsIn, valueAt, type Lock } from '../../runtimes/index.js';
import { Downloader, GUEST, readProgram, type DownloadFolder, type WorkFolder } from '../../sandbox/index.js';
import { BuildSandbox, ToolFailedError, type BuildJob, type Tool } from '../build-sandbox.js';
import type { DownloadJob } from '../download.js';
import {
  Installer,
  type Declaration,
  type Declared,
  type Download,
  type Keep,
  type Read,
  type Requirement,
} from '../installer.js';
import { NPM_REGISTRY, type Mirror } from '../mirror.js';
import { PackageSettings } from '../packages.settings.js';
import type { RequirementLimits } from '../requirement-limits.js';
import { nodeSuits } from './engines.js';
import { idOf, installedIn, manifestOf, placedIn, unmetIn, type Lockfile, type Placed } from './lockfile.js';
import { readPackageLock, seedOf } from './package-lock.js';
import { readDependency, readPackageFile, splitSpec } from './package-file.js';
import { explainPicks, startingLockOf } from './upstream.js';

// Without git, a dependency on a repository fails rather than running its prepare script.
const NPM_OPTIONS = [
  '--ignore-scripts',
  '--git=false',
  '--no-bin-links',
  '--no-audit',
  '--no-fund',
  '--no-update-notifier',
];

@Injectable()
export class NpmInstaller extends Installer {
  constructor(
    private readonly settings: PackageSettings,
    private readonly sandbox: BuildSandbox,
    private readonly downloader: Downloader,
  ) {
    super();
  }

  normalizeName(name: string): string {
    return name;
  }

  satisfies(version: string, range: string): boolean {
    return range === '*' || semver.satisfies(version, range, { loose: true });
  }

  writeRequirements(specs: string[]): string {
    return `${JSON.stringify({ dependencies: Object.fromEntries(specs.map(splitSpec)) }, null, 2)}\n`;
  }

  suits(identity: string, range: string): boolean {
    return nodeSuits(identity, range);
  }

  declarations(files: FileTree, limits: RequirementLimits): Declared {
    const read = readPackageFile(files, limits);
    const [range] = stringsIn(valueAt(readPackageJson(files), 'engines.node'));
    const interpreter = range ? { range, file: 'package.json' } : undefined;
    return { ...read, interpreter, ...(read.items.length > 0 && readPackageLock(files)) };
  }

  requirements(declarations: Declaration[]): Promise<Read<Requirement>> {
    const read = declarations.map(readDependency);
    return Promise.resolve({
      items: read.filter((each) => 'spec' in each),
      faults: read.filter((each) => 'code' in each),
    });
  }

  download(requirements: Requirement[], keep: Keep, job: DownloadJob): Promise<Download[]> {
    const { npmRegistryUrl } = this.settings;
    const variables = npmRegistryUrl ? { npm_config_registry: npmRegistryUrl } : {};
    const files = new Map(this.project(requirements));
    if (job.locked) files.set('package-lock.json', startingLockOf(job.locked));
    const spec = { runtime: Runtime.NODE, files, variables };
    return this.downloader.withFolder(spec, (folder) => downloadInto(folder, requirements, keep, job));
  }

  async resolve(
    requirements: Requirement[],
    mirror: Mirror,
    job: BuildJob,
    { lockFile }: Declared,
  ): Promise<Pick<Lock, 'packages' | 'layout'>> {
    const project = this.project(requirements);
    if (!lockFile) return this.place(project, mirror, job);
    try {
      return await this.place(
        new Map([...project, ['package-lock.json', seedOf(lockFile, mirror.packages)]]),
        mirror,
        job,
      );
    } catch (error) {
      if (!(error instanceof ToolFailedError)) throw error;
      job.log(`The allowed versions cannot be placed as in ${lockFile.file}, so they are resolved afresh.\n`);
      return this.place(project, mirror, job);
    }
  }

  private async place(
    project: FileTree,
    mirror: Mirror,
    job: BuildJob,
  ): Promise<Pick<Lock, 'packages' | 'layout'>> {
    const npm = await this.npm(
      ['install', '--package-lock-only', '--omit-lockfile-registry-resolved'],
      mirror,
    );
    const takeOut = (work: WorkFolder): Promise<string> => readText(work.read('package-lock.json'));
    const layout = await this.sandbox.produce(npm, project, takeOut, job);
    const unmet = unmetIn(layout);
    if (unmet.length > 0)
      throw new ToolFailedError('BUILD_FAILED', `No allowed version fits ${unmet.join(', ')}.`);
    const chosen = new Set(placedIn(layout).map(idOf));
    return { layout, packages: mirror.packages.filter((each) => chosen.has(idOf(each))) };
  }

  async install({ layout = '', packages }: Lock, mirror: Mirror, keep: Keep, job: BuildJob): Promise<string> {
    const dependencies = (JSON.parse(layout) as Lockfile).packages['']?.dependencies;
    const files = new Map([
      ['package.json', Buffer.from(JSON.stringify({ dependencies }))],
      ['package-lock.json', Buffer.from(layout)],
    ]);
    const takeOut = async (work: WorkFolder): Promise<string> => {
      // npm drops an optional package at any mishap, and the layer would lack it for good.
      const installed = new Set((await installedIn(work)).map(idOf));
      const dropped = packages.map(idOf).filter((id) => !installed.has(id));
      if (dropped.length > 0) throw new Error(`npm left out ${dropped.join(', ')}.`);
      return keep(work.pack('node_modules'));
    };
    return this.sandbox.produce(await this.npm(['ci'], mirror), files, takeOut, job);
  }

  private project(requirements: Requirement[]): FileTree {
    return new Map([
      ['package.json', Buffer.from(this.writeRequirements(requirements.map(({ text }) => text)))],
    ]);
  }

  private async npm(command: string[], mirror: Mirror): Promise<Tool> {
    const runtime = Runtime.NODE;
    const places = [`--registry=${NPM_REGISTRY}`, `--prefix=${GUEST.work}`, `--cache=${GUEST.work}/.cache`];
    const timeout = `--fetch-timeout=${Math.min(this.settings.buildTimeoutSeconds * 1000, 2 ** 31 - 1)}`;
    const patience = ['--fetch-retries=2', '--fetch-retry-mintimeout=20', timeout];
    const args = [...command, ...NPM_OPTIONS, ...places, ...patience, '--logs-max=0'];
    const code = await readProgram(runtime, [join(import.meta.dirname, 'guest')]);
    return { runtime, code, layer: 'installer', mirror, entry: 'run-npm.js', args };
  }
}

async function downloadInto(
  folder: DownloadFolder,
  requirements: Requirement[],
  keep: Keep,
  job: DownloadJob,
): Promise<Download[]> {
  const npm = (...args: string[]): Promise<string> =>
    folder.installer([...args, ...NPM_OPTIONS, '--prefix=.', '--cache=.cache'], (line) => {
      const [, file] = /^npm http fetch GET 200 \S+\/([^/\s]+\.tgz) /.exec(line) ?? [];
      if (file) job.progress(`Fetched ${file}`);
    });
  await npm('install', '--loglevel=http');
  const installed = await installedIn(folder);
  const node = (await folder.interpreter(['-p', 'process.versions.node'])).trim();
  const newestOf = (name: string): Promise<(Placed & { name: string }) | null> =>
    npm('view', '--json', `${name}@latest`, 'name', 'version', 'engines')
      .then((text) => [JSON.parse(text) as Placed & { name: string }].flat()[0] ?? null)
      .catch(() => null);
  const explained = await explainPicks(
    requirements,
    installed,
    node,
    job.locked ? () => Promise.resolve(null) : newestOf,
  );
  for (const message of explained) job.warn(message);
  job.progress('Storing the files');
  const closure = new Map(installed.map((each) => [idOf(each), each]));
  const names = new Set(installed.map(({ alias }) => alias));
  const downloads: Download[] = [];
  // Tarballs of "@a/b" and "a-b" share a file name, so scoped ones are packed apart.
  for (const scoped of [true, false]) {
    const ids = [...closure.keys()].filter((id) => id.startsWith('@') === scoped);
    if (ids.length === 0) continue;
    const target = scoped ? '.cache' : '.';
    const packed = JSON.parse(
      await npm('pack', '--json', '--prefer-offline', `--pack-destination=${target}`, ...ids),
    ) as Record<string, { id: string; filename: string; unpackedSize: number }>;
    for (const { id, filename, unpackedSize } of Object.values(packed)) {
      const { name, version, ...placed } = closure.get(id) as Placed & { name: string };
      downloads.push({
        name,
        version,
        file: filename,
        digest: await keep(folder.read(`${target}/${filename}`)),
        manifest: manifestOf(placed, names),
        unpackedBytes: unpackedSize,
      });
    }
  }
  return downloads;
}
