import { Injectable } from '@nestjs/common';
import { v7 as uuid, validate as isUuid } from 'uuid';
import { authorize, authorizeAdmin, recordChange, Scope, type Caller } from '../access/index.js';
import { Database, readPage, type Page, type Sql } from '../platform/database/index.js';
import { assertValid, DomainError, hasCode, throwFaults, type Fault } from '../platform/index.js';
import { BlobStore, claimBlob, readUploads, type FileTree, type Upload } from '../platform/storage/index.js';
import { REQUIREMENTS_FILE, Runtime } from '../runtimes/index.js';
import { SILENT_JOB } from './build-sandbox.js';
import { QUIET_DOWNLOAD, type DownloadJob } from './download.js';
import type { Download, Requirement } from './installer.js';
import { Installers } from './installers.js';
import type { Package } from './package.entity.js';
import { PackageAllowInput, PackageRevokeInput, type PackagesArgs } from './package.graphql.js';
import { ALLOW, READ_PAGE, REVOKE } from './package.store.js';
import { PackageSettings } from './packages.settings.js';
import { RequirementLimits } from './requirement-limits.js';

/** The kind of blob that the mirror serves. */
const PACKAGE_FILE = 'PACKAGE_FILE';
const PROJECT_LIMITS = { maxFiles: 10_000, maxMib: 64 };

type Wanted = { requirements: Requirement[] } & Pick<DownloadJob, 'locked' | 'constraints'>;

/** The allowlist, which is one for the whole installation. */
@Injectable()
export class PackagesService {
  constructor(
    private readonly database: Database,
    private readonly installers: Installers,
    private readonly blobs: BlobStore,
    private readonly settings: PackageSettings,
  ) {}

  async list(caller: Caller, args: PackagesArgs = {}): Promise<Page<Package>> {
    authorize(caller, [Scope.READ, Scope.DEPLOY]);
    return readPage(args, { of: ({ id }) => id, accepts: isUuid }, (after, limit) =>
      this.database.rows(READ_PAGE, { runtime: args.runtime, search: args.search ?? '', after, limit }),
    );
  }

  /** Records the packages and their whole closure, and stores their files in the mirror. */
  async allow(
    caller: Caller,
    input: PackageAllowInput,
    report: Pick<DownloadJob, 'progress' | 'warn'> = QUIET_DOWNLOAD,
    signal?: AbortSignal,
  ): Promise<Package[]> {
    authorizeAdmin(caller);
    assertValid(PackageAllowInput, input);
    const { runtime, specs, files } = input;
    if (!specs === !files)
      throw new DomainError('INVALID_INPUT', 'Give either specs or files.', { field: 'specs' });
    const { requirements, ...versions }: Wanted = files
      ? await this.readProject(runtime, files, input.entrypoint ?? undefined)
      : { requirements: await this.readSpecs(runtime, specs ?? []) };
    if (requirements.length === 0) return [];
    // Naming a revoked release brings it back, and it is the admin who has to do that, not a project's author.
    const named = new Set(files ? [] : requirements.map(({ name }) => name));
    report.progress(
      `Resolving ${requirements.length} ${requirements.length === 1 ? 'requirement' : 'requirements'}`,
    );
    const stored = await this.downloadPreferring(runtime, requirements, { ...report, ...versions });
    stored.sort((a, b) => (a.file < b.file ? -1 : 1));
    return this.database.transaction(async (tx) => {
      const allowed: Package[] = [];
      for (const file of stored) allowed.push(await record(tx, runtime, file, named.has(file.name)));
      await recordChange(tx, caller, {
        environment: null,
        action: 'packages.allowed',
        subject: `packages:${runtime}`,
        detail: { specs: specs ?? requirements.map(({ spec }) => spec) },
      });
      // Whoever has given up the request does not want the packages.
      signal?.throwIfAborted();
      return allowed;
    });
  }

  async revoke(caller: Caller, input: PackageRevokeInput): Promise<Package[]> {
    authorizeAdmin(caller);
    assertValid(PackageRevokeInput, input);
    const { runtime, version } = input;
    const name = this.installers.of[runtime].normalizeName(input.name);
    return this.database.transaction(async (tx) => {
      const revoked = await tx.rows(REVOKE, { runtime, name, version });
      if (revoked.length === 0) {
        throw new DomainError(
          'PACKAGE_NOT_FOUND',
          `${[name, version].join(' ').trim()} is not on the allowlist.`,
          { field: 'name' },
        );
      }
      await recordChange(tx, caller, {
        environment: null,
        action: 'packages.revoked',
        subject: `packages:${runtime}`,
        detail: { name, version },
      });
      return revoked;
    });
  }

  /** Puts lost files back into the blob store. A blob is named by its digest, so other bytes cannot take their place. */
  async fetchAgain(runtime: Runtime, files: Package[]): Promise<void> {
    const specs = files.map(
      ({ name, version }) => `${name}${runtime === Runtime.NODE ? '@' : '=='}${version}`,
    );
    await this.download(runtime, await this.readSpecs(runtime, specs), QUIET_DOWNLOAD);
  }

  /** A requirements file that asks for these specs. */
  requirementsFor(runtime: Runtime, specs: string[]): FileTree {
    return new Map([
      [REQUIREMENTS_FILE[runtime], Buffer.from(this.installers.of[runtime].writeRequirements(specs))],
    ]);
  }

  /** Specs obey the rules for an agent's own requirements, so none can be a URL or an option. */
  private async readSpecs(runtime: Runtime, specs: string[]): Promise<Requirement[]> {
    const installer = this.installers.of[runtime];
    const declared = specs.map((spec) =>
      installer.declarations(this.requirementsFor(runtime, [spec]), new RequirementLimits(1)),
    );
    const read = await installer.requirements(
      declared.flatMap(({ items }) => items),
      SILENT_JOB,
    );
    const faults = [...declared.flatMap((each) => each.faults), ...read.faults];
    throwFaults(faults.map(({ code, message }): Fault => ({ code, message, field: 'specs' })));
    if (read.items.length > 0) return read.items;
    throw new DomainError('INVALID_INPUT', 'None of these specs applies to this machine.', {
      field: 'specs',
    });
  }

  private async readProject(
    runtime: Runtime,
    uploads: readonly Upload[],
    entrypoint?: string,
  ): Promise<Wanted> {
    const installer = this.installers.of[runtime];
    // On Windows and macOS, Requirements.txt is requirements.txt.
    const spelled = (path: string): string =>
      path.toLowerCase() === REQUIREMENTS_FILE[runtime] ? path.toLowerCase() : path;
    const files = new Map(
      [...readUploads(uploads, PROJECT_LIMITS)].map(([path, content]) => [spelled(path), content]),
    );
    const declared = installer.declarations(
      files,
      new RequirementLimits(this.settings.maxRequirements),
      entrypoint,
    );
    const read = await installer.requirements(declared.items, SILENT_JOB);
    throwFaults([...declared.faults, ...read.faults]);
    // They reach an installer outside any sandbox, so only their names and ranges do.
    const written = (declared.constraints ?? []).map((text) => ({ text, hashes: [], place: {} }));
    const limits = written.length > 0 ? (await installer.requirements(written, SILENT_JOB)).items : [];
    return {
      requirements: read.items,
      locked: declared.lockFile?.packages,
      constraints: limits.map(({ name, range }) => name + range),
    };
  }

  /** A deploy departs from a lock file that it cannot follow, and says so. So does this. */
  private async downloadPreferring(
    runtime: Runtime,
    requirements: Requirement[],
    job: DownloadJob,
  ): Promise<Download[]> {
    try {
      return await this.download(runtime, requirements, job);
    } catch (error) {
      if (!job.locked || !hasCode(error, 'DOWNLOAD_FAILED')) throw error;
      job.warn(
        `The lock file's versions could not be used, so others were picked. ${(error as Error).message}`,
      );
      return this.download(runtime, requirements, { ...job, locked: undefined });
    }
  }

  /** Specs are resolved together. Two that name one package cannot be, so they go in separate rounds. */
  private async download(
    runtime: Runtime,
    requirements: Requirement[],
    job: DownloadJob,
  ): Promise<Download[]> {
    const isFirst = (each: Requirement): boolean =>
      requirements.find(({ name }) => name === each.name) === each;
    const later = requirements.filter((each) => !isFirst(each));
    const downloads = await this.installers.of[runtime].download(
      requirements.filter(isFirst),
      (file) => this.blobs.put(file, (digest) => claimBlob(this.database, PACKAGE_FILE, digest)),
      job,
    );
    return later.length > 0 ? [...downloads, ...(await this.download(runtime, later, job))] : downloads;
  }
}

async function record(tx: Sql, runtime: Runtime, download: Download, named: boolean): Promise<Package> {
  const { name, version, file, digest } = download;
  const row = await tx.one(ALLOW, { ...download, id: uuid(), runtime, named });
  if (row.digest !== digest) {
    throw new DomainError(
      'HASH_MISMATCH',
      `The index now serves other bytes as ${file} than when it was allowed.`,
      { field: name },
    );
  }
  if (row.revokedAt) {
    const message = `These packages need ${name} ${version}, which has been revoked. Name it, or another version of it, among the specs.`;
    throw new DomainError('REVOKED', message, { field: name });
  }
  return row;
}
