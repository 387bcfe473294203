import { cp, readdir, readFile } from 'node:fs/promises';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { satisfies } from '@renovatebot/pep440';
import { FolderCache, sha256, writeTree, type FileTree, type Json } from '../../platform/index.js';
import { Runtime, type Lock } from '../../runtimes/index.js';
import { GUEST, GuestPrograms, Interpreters } from '../../sandbox/index.js';
import { BuildSandbox, type BuildJob, type Tool } from '../build-sandbox.js';
import { Installer, type Declaration, type Download, type Read, type Requirement } from '../installer.js';
import { PYTHON_INDEX, type Mirror } from '../mirror.js';
import { PackageSettings } from '../packages.settings.js';
import type { RequirementLimits } from '../requirement-limits.js';
import { askUpstream } from '../upstream.js';
import { readRequirementsFile } from './requirements-file.js';

type Description = { error: string } | { name: string; extras: string[]; range: string; applies: boolean };

// Only wheels, because building anything else runs the package's code.
const PRINT_UNPACKED_SIZES = `import sys, zipfile
for wheel in sys.argv[1:]: print(sum(entry.file_size for entry in zipfile.ZipFile(wheel).infolist()))`;

const PIP_OPTIONS = [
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
    private readonly interpreters: Interpreters,
    private readonly programs: GuestPrograms,
    private readonly cache: FolderCache,
  ) {
    super();
  }

  normalizeName(name: string): string {
    return name.toLowerCase().replace(/[-_.]+/g, '-');
  }

  satisfies(version: string, range: string): boolean {
    return range === '' || satisfies(version, range, { prereleases: true });
  }

  writeRequirements(specs: string[]): string {
    return specs.map((spec) => `${spec}\n`).join('');
  }

  declarations(files: FileTree, limits: RequirementLimits): Read<Declaration> {
    return readRequirementsFile(files, limits);
  }

  async requirements(declarations: Declaration[], job: BuildJob): Promise<Read<Requirement>> {
    const params = { texts: declarations.map(({ text }) => text) };
    const described = await this.sandbox.run<Description[]>(
      { ...(await this.tools()), entry: 'describe.py', params },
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

  async download(requirements: Requirement[], folder: string): Promise<Download[]> {
    const { executable } = await this.interpreters.get(Runtime.PYTHON);
    const specs = requirements.map(({ spec }) => spec);
    const env = { ...this.upstreamVariables(), PYTHONPATH: (await this.tools()).layer };
    await askUpstream(
      executable,
      ['-m', 'pip', 'download', ...PIP_OPTIONS, '--dest=.', ...specs],
      folder,
      env,
    );
    const files = await readdir(folder);
    const sizes = (
      await askUpstream(executable, ['-I', '-c', PRINT_UNPACKED_SIZES, ...files], folder, {})
    ).split('\n');
    return files.map((file, index) => {
      const [name = '', version = ''] = file.split('-');
      const [path, unpackedBytes] = [join(folder, file), Number(sizes[index])];
      return { name: this.normalizeName(name), version, file, path, manifest: {}, unpackedBytes };
    });
  }

  resolve(requirements: Requirement[], mirror: Mirror, job: BuildJob): Promise<Pick<Lock, 'packages'>> {
    return this.sandbox.withWorkFolder(async (work) => {
      const specs = requirements.map(({ spec }) => spec);
      await this.pip(['download', `--dest=${GUEST.work}/wheels`], specs, { work, mirror }, job);
      const chosen = new Set(await readdir(join(work, 'wheels')));
      return { packages: mirror.packages.filter(({ file }) => chosen.has(file)) };
    });
  }

  async install(lock: Lock, mirror: Mirror, work: string, job: BuildJob): Promise<string> {
    const pins = lock.packages.map(({ name, version }) => {
      const files = mirror.packages.filter((each) => each.name === name);
      return [`${name}==${version}`, ...files.map(({ digest }) => `--hash=sha256:${digest}`)].join(' ');
    });
    const target = `${GUEST.work}/layer`;
    const args = [
      'install',
      '--no-deps',
      '--require-hashes',
      '--no-compile',
      '--ignore-installed',
      `--target=${target}`,
    ];
    await this.pip(
      args,
      pins,
      { work, mirror, params: { compile: target, mountedAt: GUEST.layer.PYTHON } },
      job,
    );
    return join(work, 'layer');
  }

  private async pip(
    command: string[],
    lines: string[],
    tool: { work: string; mirror: Mirror; params?: Json },
    job: BuildJob,
  ): Promise<void> {
    await writeTree(tool.work, new Map([['wanted.txt', Buffer.from(this.writeRequirements(lines))]]));
    const args = [
      ...command,
      ...PIP_OPTIONS,
      '--no-cache-dir',
      // With no retry, pip takes a page that it could not fetch for an empty one, and does not say so.
      '--retries=2',
      `--timeout=${this.settings.buildTimeoutSeconds}`,
      `--index-url=${PYTHON_INDEX}`,
      `-r${GUEST.work}/wanted.txt`,
    ];
    await this.sandbox.run(
      { ...(await this.tools()), ...tool, entry: 'run_pip.py', args, variables: { TMPDIR: GUEST.work } },
      job,
    );
  }

  /** The guest scripts, and a copy of pip alone: its own folder lies among the machine's other packages. */
  private async tools(): Promise<Pick<Tool, 'runtime' | 'code'> & { layer: string }> {
    const runtime = Runtime.PYTHON;
    const pip = await this.interpreters.installer(runtime);
    const key = `pip-${sha256(pip + (await readFile(join(pip, '__init__.py'), 'utf8')))}`;
    const options = { recursive: true, dereference: true, preserveTimestamps: true };
    return {
      runtime,
      code: await this.programs.compile(runtime, join(import.meta.dirname, 'guest'), GUEST.code),
      layer: await this.cache.ensure(key, (folder) => cp(pip, join(folder, 'pip'), options)),
    };
  }

  /** A configured index is the only source, so pip's own extra ones are switched off. */
  private upstreamVariables(): NodeJS.ProcessEnv {
    const { pythonIndexUrl } = this.settings;
    if (!pythonIndexUrl) return process.env;
    const off = { PIP_EXTRA_INDEX_URL: undefined, PIP_FIND_LINKS: undefined, PIP_NO_INDEX: undefined };
    return { ...process.env, ...off, PIP_CONFIG_FILE: devNull, PIP_INDEX_URL: pythonIndexUrl };
  }
}
