import { Injectable } from '@nestjs/common';
import { In, IsNull, Not, Repository } from 'typeorm';
import { batchById, InjectRepository } from '../platform/database/index.js';
import { DomainError, MIB, sha256, throwFaults, unlessAborted } from '../platform/index.js';
import { BlobStore, type FileTree } from '../platform/storage/index.js';
import { REQUIREMENTS_FILE, Runtime, type Lock, type LockedPackage } from '../runtimes/index.js';
import { Sandbox } from '../sandbox/index.js';
import { Allowlist } from './allowlist.js';
import { ToolFailedError, type BuildJob } from './build-sandbox.js';
import type { Declared, Keep, LockFile, Release } from './installer.js';
import { Installers } from './installers.js';
import { departuresOf, describeDepartures, isSameRelease } from './lock-file.js';
import { Mirror } from './mirror.js';
import { Package } from './package.entity.js';
import { PackagesService } from './packages.service.js';
import { PackageSettings } from './packages.settings.js';
import { RequirementLimits } from './requirement-limits.js';

/** Gives the lock that these requirements had before, if it should be kept. */
export type EarlierLock = (requirementsDigest: string) => Promise<Lock | null>;

/** Turns requirements into a lock, and a lock into installed files. */
@Injectable()
export class LocksService {
  private readonly loadRevoked = batchById(async (runtimes) => {
    const revoked = await this.files.find({
      select: { id: true, runtime: true, name: true, version: true },
      where: { revokedAt: Not(IsNull()) },
    });
    return (runtimes as Runtime[]).map((id) => ({
      id,
      files: revoked.filter(({ runtime }) => runtime === id),
    }));
  });

  constructor(
    @InjectRepository(Package) private readonly files: Repository<Package>,
    private readonly settings: PackageSettings,
    private readonly installers: Installers,
    private readonly sandbox: Sandbox,
    private readonly blobs: BlobStore,
    private readonly packages: PackagesService,
  ) {}

  /** Null when the files ask for no package. */
  async lock(
    runtime: Runtime,
    files: FileTree,
    job: BuildJob,
    { entrypoint, earlier }: { entrypoint?: string; earlier?: EarlierLock } = {},
  ): Promise<Lock | null> {
    const installer = this.installers.of[runtime];
    const declared = installer.declarations(
      files,
      new RequirementLimits(this.settings.maxRequirements),
      entrypoint,
    );
    const { items, faults, warnings = [], interpreter, lockFile } = declared;
    const identity = await this.sandbox.identify(runtime);
    for (const warning of warnings) job.warn?.(warning);
    if (interpreter && !installer.suits(identity, interpreter.range)) {
      const { file, range } = interpreter;
      const message = `${file} asks for ${runtime === Runtime.NODE ? 'Node' : 'Python'} ${range}, and agents here run on ${identity}.`;
      job.warn?.({ code: 'INTERPRETER_DIFFERS', message, file });
    }
    if (items.length + faults.length === 0) return null;

    const requirementsDigest = digestOf(declared);
    const before = faults.length === 0 ? await earlier?.(requirementsDigest) : null;
    let lock = before && !(await this.canComeCloser(runtime, before, lockFile)) ? before : null;
    if (lock) {
      await this.assertNoneRevoked(runtime, lock);
      job.log('The requirements are unchanged, so their lock is kept.\n');
    } else {
      const resolved = await this.resolve(runtime, declared, job);
      lock = resolved && { ...resolved, requirementsDigest, identity };
    }
    const departures = lock && lockFile ? departuresOf(lock, lockFile) : [];
    if (lockFile && departures.length > 0)
      job.warn?.(
        describeDepartures(runtime, lockFile, departures, await this.allowedAmong(runtime, departures)),
      );
    return lock;
  }

  async revokedIn(runtime: Runtime, lock: Lock | null): Promise<LockedPackage[]> {
    if (!lock) return [];
    const revoked = (await this.loadRevoked(runtime))?.files ?? [];
    return lock.packages.filter((locked) => revoked.some((file) => isSameRelease(file, locked)));
  }

  async assertNoneRevoked(runtime: Runtime, lock: Lock | null): Promise<void> {
    throwFaults(
      (await this.revokedIn(runtime, lock)).map(({ name, version }) => ({
        code: 'REVOKED',
        message: `${name} ${version} has been revoked. Change the requirement, or deploy with the newest allowed packages (--upgrade, on the command line).`,
        field: name,
        file: REQUIREMENTS_FILE[runtime],
      })),
    );
  }

  /** Gives the digest of the layer, which it hands to `keep`. Revoked files are served too: this may be a rebuild. */
  async install(runtime: Runtime, lock: Lock, keep: Keep, job: BuildJob): Promise<string> {
    // Another interpreter needs other wheels of the same releases.
    const sameInterpreter = lock.identity === (await this.sandbox.identify(runtime));
    const files = (await this.filesOf(runtime, lock.packages)).filter((file) =>
      lock.packages.some((locked) =>
        sameInterpreter ? locked.digest === file.digest : isSameRelease(file, locked),
      ),
    );
    const leastBytesOf = (locked: LockedPackage): number =>
      files
        .filter((file) => isSameRelease(file, locked))
        .map(({ unpackedBytes }) => unpackedBytes)
        .sort((a, b) => a - b)[0] ?? 0;
    this.assertLayerFits(lock.packages.reduce((sum, locked) => sum + leastBytesOf(locked), 0));
    const mirror = new Mirror(files, this.blobs);
    return this.mendingMirror(runtime, mirror, job, () =>
      this.installers.of[runtime].install(lock, mirror, (layer) => keep(this.withinLimit(layer)), job),
    );
  }

  /** Does the work again for as long as it fails over lost files that have not been fetched again yet. */
  private async mendingMirror<T>(
    runtime: Runtime,
    mirror: Mirror,
    job: BuildJob,
    work: () => Promise<T>,
  ): Promise<T> {
    for (;;) {
      const known = mirror.lost.size;
      try {
        return await work();
      } catch (error) {
        const lost = [...mirror.lost].slice(known);
        if (lost.length === 0) throw error;
        job.log(`Fetching ${lost.map(({ file }) => file).join(', ')} again, which the mirror has lost.\n`);
        const fetching = this.packages.fetchAgain(runtime, lost).catch((cause: unknown) => {
          if (!(cause instanceof DomainError)) throw cause;
          job.log(`${cause.message}\n`);
          throw error;
        });
        await (job.signal ? unlessAborted(job.signal, fetching) : fetching);
        mirror.damage = undefined;
      }
    }
  }

  private async *withinLimit(layer: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let bytes = 0;
    for await (const chunk of layer) {
      this.assertLayerFits((bytes += chunk.length));
      yield chunk;
    }
  }

  private assertLayerFits(bytes: number): void {
    const { maxLayerMib } = this.settings;
    if (bytes <= maxLayerMib * MIB) return;
    throw new DomainError(
      'LIMIT_EXCEEDED',
      `The installed packages are over the limit of ${maxLayerMib} MiB.`,
    );
  }

  private async resolve(
    runtime: Runtime,
    declared: Declared,
    job: BuildJob,
  ): Promise<Pick<Lock, 'packages' | 'layout'> | null> {
    const installer = this.installers.of[runtime];
    const { items: requirements, faults } = await installer.requirements(declared.items, job);
    const allowlist = new Allowlist(runtime, installer, await this.files.findBy({ runtime }));
    const refused = requirements.flatMap((requirement) => allowlist.faultOf(requirement) ?? []);
    throwFaults([...declared.faults, ...faults, ...refused].sort((a, b) => (a.line ?? 0) - (b.line ?? 0)));
    if (requirements.length === 0) return null;

    const mirror = new Mirror(allowlist.choices(requirements), this.blobs);
    try {
      const { packages, layout } = await this.mendingMirror(runtime, mirror, job, () =>
        installer.resolve(requirements, mirror, job, declared),
      );
      const locked = packages.map(({ name, version, digest }) => ({ name, version, digest }));
      return { layout, packages: locked.sort((a, b) => (a.name + a.version < b.name + b.version ? -1 : 1)) };
    } catch (error) {
      if (!(error instanceof ToolFailedError)) throw error;
      const place = { file: declared.items[0]?.place.file };
      throwFaults(
        [...mirror.missed].flatMap(
          (name) => allowlist.faultOf({ name, spec: name, range: '', hashes: [], place }) ?? [],
        ),
      );
      throw new DomainError(
        'CONFLICT',
        `No set of allowed versions meets these requirements.\n${error.message}`,
        place,
      );
    }
  }

  /** Whether a version of the lock file's that this lock does without is allowed by now. */
  private async canComeCloser(runtime: Runtime, lock: Lock, lockFile?: LockFile): Promise<boolean> {
    const missed = lockFile ? departuresOf(lock, lockFile).flatMap(({ wanted }) => wanted) : [];
    return missed.length > 0 && missed.some(await this.allowedAmong(runtime, missed));
  }

  private async allowedAmong(runtime: Runtime, releases: Release[]): Promise<(release: Release) => boolean> {
    const files = await this.filesOf(runtime, releases);
    return (release) => files.some((file) => !file.revokedAt && isSameRelease(file, release));
  }

  private filesOf(runtime: Runtime, releases: Release[]): Promise<Package[]> {
    return this.files.findBy({ runtime, name: In(releases.map(({ name }) => name)) });
  }
}

/** What a project does not have adds nothing, so that the digests in stored locks still match. */
function digestOf({ items, constraints = [], lockFile }: Declared): string {
  const lines = [
    ...items.map(({ text, hashes }) => [text, ...hashes.toSorted()].join(' ')),
    ...constraints.map((text) => `-c ${text}`),
    ...(lockFile?.packages ?? []).map(({ name, version, path = '' }) => `-l ${name} ${version} ${path}`),
  ];
  return sha256(JSON.stringify(lines.sort()));
}
