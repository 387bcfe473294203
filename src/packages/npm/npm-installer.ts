import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import semver from 'semver';
import { writeTree, type FileTree } from '../../platform/index.js';
import { Runtime, type Lock } from '../../runtimes/index.js';
import { GUEST, Interpreters } from '../../sandbox/index.js';
import { BuildSandbox, type BuildJob } from '../build-sandbox.js';
import { Installer, type Declaration, type Download, type Read, type Requirement } from '../installer.js';
import { NPM_REGISTRY, type Mirror } from '../mirror.js';
import { PackageSettings } from '../packages.settings.js';
import type { RequirementLimits } from '../requirement-limits.js';
import { askUpstream } from '../upstream.js';
import { idOf, installedIn, manifestOf, placedIn, type Lockfile, type Placed } from './lockfile.js';
import { readDependency, readPackageFile, splitSpec } from './package-file.js';

const CLI = 'bin/npm-cli.js';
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
    private readonly interpreters: Interpreters,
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

  declarations(files: FileTree, limits: RequirementLimits): Read<Declaration> {
    return readPackageFile(files, limits);
  }

  requirements(declarations: Declaration[]): Promise<Read<Requirement>> {
    const read = declarations.map(readDependency);
    return Promise.resolve({
      items: read.filter((each) => 'spec' in each),
      faults: read.filter((each) => 'code' in each),
    });
  }

  async download(requirements: Requirement[], folder: string): Promise<Download[]> {
    const cli = join(await this.interpreters.installer(Runtime.NODE), CLI);
    const npm = (...args: string[]): Promise<string> =>
      askUpstream(
        process.execPath,
        [cli, ...args, ...NPM_OPTIONS, `--prefix=${folder}`, '--cache=.cache'],
        folder,
        this.upstreamVariables(),
      );

    await writeTree(folder, new Map([['package.json', this.packageFile(requirements)]]));
    await npm('install');
    const installed = await installedIn(folder);
    const closure = new Map(installed.map((each) => [idOf(each), each]));
    const names = new Set(installed.map(({ name }) => name));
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
          path: join(folder, target, filename),
          manifest: manifestOf(placed, names),
          unpackedBytes: unpackedSize,
        });
      }
    }
    return downloads;
  }

  resolve(
    requirements: Requirement[],
    mirror: Mirror,
    job: BuildJob,
  ): Promise<Pick<Lock, 'packages' | 'layout'>> {
    return this.sandbox.withWorkFolder(async (work) => {
      await writeTree(work, new Map([['package.json', this.packageFile(requirements)]]), 0o666);
      await this.npm(
        ['install', '--package-lock-only', '--omit-lockfile-registry-resolved'],
        work,
        mirror,
        job,
      );
      const layout = await readFile(join(work, 'package-lock.json'), 'utf8');
      const chosen = new Set(placedIn(layout).map(idOf));
      return {
        layout,
        packages: mirror.packages.filter((each) => chosen.has(idOf(each))),
      };
    });
  }

  async install(
    { layout = '', packages }: Lock,
    mirror: Mirror,
    work: string,
    job: BuildJob,
  ): Promise<string> {
    const dependencies = (JSON.parse(layout) as Lockfile).packages['']?.dependencies;
    const files = { 'package.json': JSON.stringify({ dependencies }), 'package-lock.json': layout };
    await writeTree(work, new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])));
    await this.npm(['ci'], work, mirror, job);
    // npm drops an optional package at any mishap, and the layer would lack it for good.
    const installed = new Set((await installedIn(work)).map(idOf));
    const dropped = packages.map(idOf).filter((id) => !installed.has(id));
    if (dropped.length > 0) throw new Error(`npm left out ${dropped.join(', ')}.`);
    return join(work, 'node_modules');
  }

  private packageFile(requirements: Requirement[]): Buffer {
    return Buffer.from(this.writeRequirements(requirements.map(({ text }) => text)));
  }

  private async npm(command: string[], work: string, mirror: Mirror, job: BuildJob): Promise<void> {
    const runtime = Runtime.NODE;
    const places = [`--registry=${NPM_REGISTRY}`, `--prefix=${GUEST.work}`, `--cache=${GUEST.work}/.cache`];
    const timeout = `--fetch-timeout=${Math.min(this.settings.buildTimeoutSeconds * 1000, 2 ** 31 - 1)}`;
    const patience = ['--fetch-retries=2', '--fetch-retry-mintimeout=20', timeout];
    const args = [...command, ...NPM_OPTIONS, ...places, ...patience, '--logs-max=0'];
    const code = await this.interpreters.installer(runtime);
    await this.sandbox.run({ runtime, code, layer: null, work, mirror, entry: CLI, args }, job);
  }

  private upstreamVariables(): NodeJS.ProcessEnv {
    const { npmRegistryUrl } = this.settings;
    return { ...process.env, ...(npmRegistryUrl && { npm_config_registry: npmRegistryUrl }) };
  }
}
