import { Injectable, type OnModuleInit } from '@nestjs/common';
import {
  Builder,
  failureOf,
  PLATFORM_FAILURE,
  driverFor,
  RequiredDrivers,
  sandboxFor,
  withinTimeLimit,
} from '../builds/index.js';
import { FlagsService, VERSIONED_DISPATCH } from '../flags/index.js';
import { LocksService, PackageSettings, type BuildJob } from '../packages/index.js';
import { Signals } from '../platform/database/index.js';
import { DomainError, LogBuffer, MIB, withAbort, type Fault } from '../platform/index.js';
import { Queue } from '../platform/queue/index.js';
import type { FileTree } from '../platform/storage/index.js';
import { RehearsalStage } from '../rehearsals/index.js';
import { ENTRYPOINT } from '../runtimes/index.js';
import {
  atStage,
  cancelSignal,
  DeployStage,
  LifecycleService,
  ParamsReader,
  RedeployError,
  VersionSaved,
  VersionsService,
  type Built,
  type HeldBuild,
  type Version,
} from '../versions/index.js';

type StagedJob = BuildJob & { at: typeof atStage };

const MAX_LOG_BYTES = MIB;
const MAX_WARNINGS = 50;
const INTERRUPTED = 'The build was interrupted by a fault inside Pawl, and goes back into the queue.\n';

/** Validates, builds, rehearses and activates a saved version. It holds no lock and no connection while it builds. */
@Injectable()
export class DeployJob implements OnModuleInit {
  constructor(
    private readonly queue: Queue,
    private readonly signals: Signals,
    private readonly params: ParamsReader,
    private readonly settings: PackageSettings,
    private readonly flags: FlagsService,
    private readonly versions: VersionsService,
    private readonly lifecycle: LifecycleService,
    private readonly locks: LocksService,
    private readonly builder: Builder,
    private readonly rehearsal: RehearsalStage,
    private readonly drivers: RequiredDrivers,
  ) {}

  onModuleInit(): void {
    this.queue.subscribe(VersionSaved, {
      task: 'deploy',
      lane: { name: 'builds', slots: this.settings.buildSlots },
      share: ({ environment, agentId }) => ({ tenant: environment, owner: agentId }),
      needs: async ({ versionId }) => {
        const version = await this.versions.load(versionId);
        return version?.state === 'BUILDING'
          ? [driverFor(version.environment), sandboxFor(version.runtime)]
          : [];
      },
      leave: async ({ versionId }, jobId, cause) => {
        const version = await this.versions.load(versionId);
        const line = `Waiting for a worker that can build this. ${cause}\n`;
        if (version)
          await this.lifecycle.appendLog({ ...version, jobId }, line, version.stage ?? DeployStage.PARAMS);
      },
      handle: ({ versionId }, stopping, jobId) =>
        withAbort(stopping, (controller) => this.handle(versionId, jobId, controller, stopping)),
      giveUp: async ({ versionId }, jobId) => {
        const version = await this.versions.load(versionId);
        if (version) await this.lifecycle.fail({ ...version, jobId }, PLATFORM_FAILURE);
      },
    });
  }

  private async handle(
    id: string,
    jobId: string,
    controller: AbortController,
    stopping: AbortSignal,
  ): Promise<void> {
    const stopIfEnded = async (): Promise<void> => {
      const failure = (await this.versions.load(id))?.failure;
      if (failure) controller.abort(new RedeployError(failure));
    };
    // The watch begins before the read, so no cancel can fall between them.
    const unwatch = this.signals.watch(cancelSignal(id), () => void stopIfEnded().catch(() => undefined));
    try {
      const [version, files] = await Promise.all([this.versions.load(id), this.lifecycle.filesOf(id)]);
      if (version?.state !== 'BUILDING') return;
      await this.drivers.assertMayServe(version.environment);
      await this.deploy({ ...version, jobId }, files, controller, stopping);
    } finally {
      unwatch();
    }
  }

  private async deploy(
    version: HeldBuild,
    files: FileTree,
    controller: AbortController,
    stopping: AbortSignal,
  ): Promise<void> {
    let stage = DeployStage.PARAMS;
    const at: typeof atStage = (next, work) => atStage((stage = next), work);
    const log = new LogBuffer(MAX_LOG_BYTES, (text) => this.lifecycle.appendLog(version, text, stage));
    const warnings: Fault[] = [];
    const warn = (warning: Fault): void => {
      if (warnings.length >= MAX_WARNINGS) return;
      warnings.push(warning);
      log.write(`Warning: ${warning.message}\n`);
    };
    let built: Built;
    try {
      built = await withinTimeLimit(this.settings.buildTimeoutSeconds, controller, (signal) =>
        version.intent.copyOf
          ? this.copy(version, version.intent.copyOf, files, { signal, log: log.write, warn, at })
          : this.build(version, files, { signal, log: log.write, warn, at }),
      );
      if (version.intent.rehearse !== false) {
        const job = { signal: controller.signal, log: log.write, warn };
        built.failure = await at(DeployStage.REHEARSAL, () =>
          this.rehearsal.run({ ...version, paramsSchema: built.paramsSchema, imageRef: built.imageRef }, job),
        );
      }
    } catch (error) {
      const rest = await log.close();
      if (!(error instanceof DomainError)) await this.lifecycle.appendLog(version, rest + INTERRUPTED, stage);
      return this.lifecycle.fail(version, failureOf(error, stopping), rest);
    }
    const rest = await log.close();
    // A build that ends after the flag went off stays READY.
    const release = version.intent.activate !== false && (await this.flags.isEnabled(VERSIONED_DISPATCH));
    await this.lifecycle.complete(version, { ...built, warnings }, rest, release);
  }

  /** Nothing is resolved again. Only an image that retention has collected is built, from the same lock. */
  private async copy(
    version: Version,
    sourceId: string,
    files: FileTree,
    { at, ...job }: StagedJob,
  ): Promise<Built> {
    const { id, number, runtime, entrypoint, readsProject, executables } = version;
    const [lock, source] = await at(DeployStage.REQUIREMENTS, async () => {
      // The lock is read first: if its version is still there afterwards, a null means that it has none.
      const [lock, source] = [await this.lifecycle.lockOf(sourceId), await this.versions.load(sourceId)];
      if (!source) throw new DomainError('VERSION_NOT_FOUND', 'The version to promote has been deleted.');
      await this.locks.assertNoneRevoked(runtime, lock);
      return [lock, source] as const;
    });
    job.log(`Taking the files, the lock and the image of v${source.number} in ${source.environment}\n`);
    const imageRef =
      source.imageRef ??
      (await at(DeployStage.BUILD, () =>
        this.builder.build({ id, number, runtime, files, lock, entrypoint, readsProject, executables }, job),
      ));
    return { paramsSchema: source.paramsSchema, lock, imageRef };
  }

  private async build(version: Version, files: FileTree, { at, ...job }: StagedJob): Promise<Built> {
    const { id, number, runtime, intent, entrypoint, readsProject, executables } = version;
    const code = files.get(entrypoint)?.toString() ?? '';
    if (entrypoint !== ENTRYPOINT[runtime]) job.log(`The entrypoint is ${entrypoint}\n`);
    if (isBlank(code)) job.warn?.(emptyEntrypoint(entrypoint));
    const paramsSchema = await at(DeployStage.PARAMS, () => this.params.read(runtime, code, entrypoint));
    const earlier = intent.upgrade
      ? undefined
      : (digest: string) => this.lifecycle.earlierLock(version, digest);
    const lock = await at(DeployStage.REQUIREMENTS, () =>
      this.locks.lock(runtime, files, job, { entrypoint, earlier }),
    );
    const imageRef = await at(DeployStage.BUILD, () =>
      this.builder.build({ id, number, runtime, files, lock, entrypoint, readsProject, executables }, job),
    );
    // A package may have been revoked while it was being installed.
    await atStage(DeployStage.REQUIREMENTS, () => this.locks.assertNoneRevoked(runtime, lock));
    return { paramsSchema, lock, imageRef };
  }
}

const isBlank = (code: string): boolean =>
  code.split(/[\r\n]/).every((line) => /^(#|\/\/|$)/.test(line.trim()));

const emptyEntrypoint = (file: string): Fault => ({
  code: 'EMPTY_ENTRYPOINT',
  message: `${file} holds no code, so every run will do nothing.`,
  file,
});
