import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { Injectable } from '@nestjs/common';
import { satisfies, validRange } from '@renovatebot/pep440';
import { DomainError, throwFaults } from '../../platform/index.js';
import type { FileTree } from '../../platform/storage/index.js';
import {
  ENTRYPOINT,
  entrypointOf,
  normalizePythonName,
  PYPROJECT,
  Runtime,
  type Lock,
} from '../../runtimes/index.js';
import { Downloader, GUEST, readProgram, Sandbox, type DownloadSpec } from '../../sandbox/index.js';
import { BuildSandbox, SILENT_JOB, type BuildJob, type Tool } from '../build-sandbox.js';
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
import { PYTHON_INDEX, urlOf, type Mirror } from '../mirror.js';
import type { Package } from '../package.entity.js';
import { PackageSettings } from '../packages.settings.js';
import type { RequirementLimits } from '../requirement-limits.js';
import { resolvePreferring } from './pins.js';
import { readPythonRequirements } from './python-requirements.js';
import { hasMarker, parseRequirement, type MarkerValues } from './requirement.js';
import { explainPicks, pinsOf } from './upstream.js';

const PRINT_UNPACKED_SIZES = `import sys, zipfile
for wheel in sys.argv[1:]: print(sum(entry.file_size for entry in zipfile.ZipFile(wheel).infolist()))`;

const PIP_OPTIONS = [
  // Building anything but a wheel runs the package's code.
  '--only-binary=:all:',
  '--disable-pip-version-check',
  '--no-input',
  '--progress-bar=off',
];

@Injectable()
export class PipInstaller extends Installer {
  constructor(
    private readonly settings: PackageSettings,
    private readonly sandbox: BuildSandbox,
    private readonly downloader: Downloader,
    private readonly driver: Sandbox,
  ) {
    super();
  }

  normalizeName(name: string): string {
    return normalizePythonName(name);
  }

  satisfies(version: string, range: string): boolean {
    return range === '' || satisfies(version, range, { prereleases: true });
  }

  writeRequirements(specs: string[]): string {
    return specs.map((spec) => `${spec}\n`).join('');
  }

  suits(identity: string, range: string): boolean {
    const [, minor] = /^\w+-3(\d+)/.exec(identity) ?? [];
    // The name does not tell the patch release.
    const patches = Array.from({ length: 30 }, (_, patch) => `3.${minor}.${patch}`);
    return !minor || !validRange(range) || patches.some((version) => satisfies(version, range));
  }

  declarations(
    files: FileTree,
    limits: RequirementLimits,
    entrypoint = entrypointOf(Runtime.PYTHON, files) ?? ENTRYPOINT.PYTHON,
  ): Declared {
    return readPythonRequirements(files, limits, entrypoint);
  }

  async requirements(declarations: Declaration[], job: BuildJob): Promise<Read<Requirement>> {
    const values = declarations.some(({ text }) => hasMarker(text))
      ? await this.sandbox.run<MarkerValues>(await toolOf('markers.py'), job)
      : {};
    const read: Read<Requirement> = { items: [], faults: [] };
    for (const declaration of declarations) {
      try {
        const { applies, ...requirement } = parseRequirement(declaration.text, values);
        if (applies) read.items.push({ ...declaration, ...requirement });
      } catch (error) {
        if (!(error instanceof SyntaxError)) throw error;
        const message = `"${declaration.text.slice(0, 200)}" is not a requirement: ${error.message}`;
        read.faults.push({ code: 'UNSUPPORTED', message, ...declaration.place });
      }
    }
    return read;
  }

  download(requirements: Requirement[], keep: Keep, job: DownloadJob): Promise<Download[]> {
    const constraints = this.writeRequirements([...(job.constraints ?? []), ...pinsOf(job.locked ?? [])]);
    const files = new Map([['constraints.txt', Buffer.from(constraints)]]);
    const spec = { runtime: Runtime.PYTHON, files, variables: this.upstreamVariables() };
    return this.downloader.withFolder(spec, async (folder) => {
      const places = ['--dest=.', '--constraint=constraints.txt', '--log=pip.log'];
      await folder.installer(['download', ...PIP_OPTIONS, ...places, ...specsOf(requirements)], (line) => {
        const [, name] = /^Collecting ([\w.-]+)/.exec(line) ?? [];
        if (name) job.progress(`Fetching ${name}`);
      });
      job.progress('Storing the files');
      const files = (await folder.list('.')).filter((file) => file.endsWith('.whl'));
      const sizes = (await folder.interpreter(['-I', '-c', PRINT_UNPACKED_SIZES, ...files])).split('\n');
      const downloads: Download[] = [];
      for (const [index, file] of files.entries()) {
        const [name = '', version = ''] = file.split('-');
        const [digest, unpackedBytes] = [await keep(folder.read(file)), Number(sizes[index])];
        downloads.push({
          name: this.normalizeName(name),
          version,
          file,
          digest,
          manifest: {},
          unpackedBytes,
        });
      }
      const python = (await folder.interpreter(['-V'])).replace(/^\D+|\s+$/g, '');
      const log = await readText(folder.read('pip.log'));
      for (const message of explainPicks(requirements, downloads, log, python)) job.warn(message);
      return downloads;
    });
  }

  async resolve(
    requirements: Requirement[],
    mirror: Mirror,
    job: BuildJob,
    { lockFile, constraints = [] }: Declared,
  ): Promise<Pick<Lock, 'packages'>> {
    const names = requirements.map(({ name }) => name);
    const written = constraints.map((text) => ({ text, hashes: [], place: { file: PYPROJECT } }));
    const { items, faults } = await this.requirements(written, job);
    throwFaults(faults);
    const [specs, limits] = [specsOf(requirements), items.map(({ name, range }) => name + range)];
    // An attempt with pins may fail without harm, so its errors stay out of the log.
    const trial = { ...job, ...SILENT_JOB };
    const packages = await resolvePreferring(lockFile?.packages ?? [], names, mirror.packages, (pins) =>
      pins.length > 0
        ? this.choose(specs, [...limits, ...pins], mirror, trial, ['--quiet'])
        : this.choose(specs, limits, mirror, job),
    );
    return { packages };
  }

  /** The mirror offers nothing but the lock's releases. */
  async install(lock: Lock, mirror: Mirror, keep: Keep, job: BuildJob): Promise<string> {
    const files =
      lock.identity === (await this.driver.identify(Runtime.PYTHON))
        ? mirror.packages
        : await this.choose(pinsOf(lock.packages), [], mirror, job, ['--no-deps']);
    const params = {
      mirror: GUEST.origin,
      // In the lock's order, since the later of two packages that have the same file wins.
      wheels: lock.packages.map(({ name, version }) => {
        const file = files.find((each) => each.name === name);
        if (!file)
          throw new DomainError('BUILD_FAILED', `The mirror has no ${name} ${version}. Allow it again.`);
        return { name, url: urlOf(file), sha256: file.digest };
      }),
      target: `${GUEST.work}/layer`,
      mountedAt: GUEST.layer.PYTHON,
    };
    const tool = { ...(await toolOf('install.py')), params, mirror };
    return this.sandbox.produce(tool, new Map(), (work) => keep(work.pack('layer')), job);
  }

  /** The mirror's files that pip takes for these specs. */
  private async choose(
    specs: string[],
    constraints: string[],
    mirror: Mirror,
    job: BuildJob,
    options: string[] = [],
  ): Promise<Package[]> {
    const args = [
      'download',
      ...PIP_OPTIONS,
      ...options,
      '--no-cache-dir',
      // With no retry, pip takes a page that it could not fetch for an empty one, and does not say so.
      '--retries=2',
      `--timeout=${this.settings.buildTimeoutSeconds}`,
      `--index-url=${PYTHON_INDEX}`,
      `--dest=${GUEST.work}/wheels`,
      `--requirement=${GUEST.work}/wanted.txt`,
      `--constraint=${GUEST.work}/constraints.txt`,
    ];
    const files = new Map([
      ['wanted.txt', Buffer.from(this.writeRequirements(specs))],
      ['constraints.txt', Buffer.from(this.writeRequirements(constraints))],
    ]);
    const pip = { ...(await toolOf('run_pip.py')), args, mirror, variables: { TMPDIR: GUEST.work } };
    const chosen = new Set(await this.sandbox.produce(pip, files, (work) => work.list('wheels'), job));
    return mirror.packages.filter(({ file }) => chosen.has(file));
  }

  /** A configured index is the only source, so pip's own extra ones are switched off. */
  private upstreamVariables(): DownloadSpec['variables'] {
    const { pythonIndexUrl } = this.settings;
    if (!pythonIndexUrl) return {};
    const off = { PIP_EXTRA_INDEX_URL: undefined, PIP_FIND_LINKS: undefined, PIP_NO_INDEX: undefined };
    return { ...off, PIP_CONFIG_FILE: '/dev/null', PIP_INDEX_URL: pythonIndexUrl };
  }
}

const specsOf = (requirements: Requirement[]): string[] => requirements.map(({ spec }) => spec);

async function toolOf(entry: string): Promise<Tool> {
  const runtime = Runtime.PYTHON;
  return {
    runtime,
    entry,
    code: await readProgram(runtime, [join(import.meta.dirname, 'guest')]),
    layer: 'installer',
  };
}
