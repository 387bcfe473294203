import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { Injectable } from '@nestjs/common';
import { satisfies, validRange } from '@renovatebot/pep440';
import type { FileTree } from '../../platform/storage/index.js';
import { ENTRYPOINT, entrypointOf, normalizePythonName, Runtime, type Lock } from '../../runtimes/index.js';
import { Downloader, GUEST, readProgram, type DownloadSpec } from '../../sandbox/index.js';
import { BuildSandbox, type BuildJob, type Tool } from '../build-sandbox.js';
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
import { PYTHON_INDEX, type Mirror } from '../mirror.js';
import { PackageSettings } from '../packages.settings.js';
import type { RequirementLimits } from '../requirement-limits.js';
import { readPythonRequirements } from './python-requirements.js';
import { explainPicks, pinsOf } from './upstream.js';

type Description = { error: string } | { name: string; extras: string[]; range: string; applies: boolean };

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
    const params = { texts: declarations.map(({ text }) => text) };
    const described = await this.sandbox.run<Description[]>(
      { ...(await tools()), entry: 'describe.py', params },
      job,
    );
    const read: Read<Requirement> = { items: [], faults: [] };
    for (const [index, declaration] of declarations.entries()) {
      const description = described[index] as Description;
      if ('error' in description) {
        const message = `"${declaration.text.slice(0, 200)}" is not a requirement: ${description.error}`;
        read.faults.push({ code: 'UNSUPPORTED', message, ...declaration.place });
      } else if (description.applies) {
        const { extras, range } = description;
        const name = this.normalizeName(description.name);
        const spec = `${name}${extras.length > 0 ? `[${extras.join(',')}]` : ''}${range}`;
        read.items.push({ ...declaration, name, range, spec });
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
    const locked = new Map<string, string[]>();
    for (const { name, version } of lockFile?.packages ?? [])
      locked.set(name, [...(locked.get(name) ?? []), version]);
    const params = {
      index: PYTHON_INDEX,
      wanted: specsOf(requirements),
      locked: Object.fromEntries(locked),
      constraints,
    };
    const work = { files: new Map(), takeOut: () => Promise.resolve() };
    const chosen = new Set(
      await this.sandbox.run<string[]>(
        { ...(await tools()), entry: 'resolve.py', params, mirror, work },
        job,
      ),
    );
    return { packages: mirror.packages.filter(({ file }) => chosen.has(file)) };
  }

  /** The mirror offers nothing but the lock's releases. */
  async install(lock: Lock, mirror: Mirror, keep: Keep, job: BuildJob): Promise<string> {
    const params = {
      index: PYTHON_INDEX,
      names: lock.packages.map(({ name }) => name),
      target: `${GUEST.work}/layer`,
      mountedAt: GUEST.layer.PYTHON,
    };
    const tool = { ...(await tools()), entry: 'install.py', params, mirror };
    return this.sandbox.produce(tool, new Map(), (work) => keep(work.pack('layer')), job);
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

async function tools(): Promise<Pick<Tool, 'runtime' | 'code' | 'layer'>> {
  const runtime = Runtime.PYTHON;
  return {
    runtime,
    code: await readProgram(runtime, [join(import.meta.dirname, 'guest')]),
    layer: 'installer',
  };
}
