import { Injectable, Logger, type OnModuleInit } from '@nestjs/common';
import { Builder, type CheckedVersion } from '../builds/index.js';
import { FlagsService, VERSIONED_DISPATCH } from '../flags/index.js';
import { LocksService, PackageSettings, type BuildJob } from '../packages/index.js';
import {
  DomainError,
  IntegerSetting,
  LogBuffer,
  MIB,
  Queue,
  unlessAborted,
  withAbort,
} from '../platform/index.js';
import { ENTRYPOINT } from '../runtimes/index.js';
import {
  atStage,
  DeployStage,
  extractParams,
  LifecycleService,
  RedeployError,
  VersionSaved,
  VersionSettings,
  VersionsService,
  type Built,
  type DeployFailure,
  type Version,
} from '../versions/index.js';

export class DeploySettings {
  /** How many builds one worker holds at a time. */
  @IntegerSetting('PAWL_BUILD_SLOTS') slots = 4;
}

const MAX_LOG_BYTES = MIB;
const PLATFORM_FAILURE: DeployFailure = {
  stage: DeployStage.BUILD,
  faults: [
    {
      code: 'PLATFORM_ERROR',
      message: "The build failed inside Pawl, not in your code. The server's log has the cause.",
    },
  ],
};

/** Validates, builds and activates a saved version. It holds no lock and no connection while it builds. */
@Injectable()
export class DeployJob implements OnModuleInit {
  private readonly logger = new Logger(DeployJob.name);

  constructor(
    private readonly queue: Queue,
    private readonly settings: DeploySettings,
    private readonly versionSettings: VersionSettings,
    private readonly packageSettings: PackageSettings,
    private readonly flags: FlagsService,
    private readonly versions: VersionsService,
    private readonly lifecycle: LifecycleService,
    private readonly locks: LocksService,
    private readonly builder: Builder,
  ) {}

  onModuleInit(): void {
    const ifBuilding = async (id: string, work: (version: Version) => Promise<void>): Promise<void> => {
      const version = await this.versions.load(id);
      if (version?.state === 'BUILDING') await work(version);
    };
    this.queue.subscribe(VersionSaved, {
      task: 'deploy',
      lane: { name: 'builds', slots: this.settings.slots },
      handle: ({ versionId }, stopping) => ifBuilding(versionId, (version) => this.deploy(version, stopping)),
      giveUp: ({ versionId }) =>
        ifBuilding(versionId, (version) => this.lifecycle.fail(version, PLATFORM_FAILURE)),
    });
  }

  private async deploy(version: Version, stopping: AbortSignal): Promise<void> {
    const log = new LogBuffer(MAX_LOG_BYTES, (text) => this.lifecycle.appendLog(version, text));
    let built: Built;
    try {
      built = await this.withinTimeLimit(stopping, (signal) =>
        this.build(version, { signal, log: log.write }),
      );
    } catch (error) {
      const rest = await log.close();
      stopping.throwIfAborted();
      return this.lifecycle.fail(version, this.failureOf(error), rest);
    }
    const rest = await log.close();
    // A build that ends after the flag went off stays READY.
    const activate = version.intent.activate !== false && (await this.flags.isEnabled(VERSIONED_DISPATCH));
    await this.lifecycle.complete(version, built, rest, activate);
  }

  private async build(version: Version, job: BuildJob): Promise<Built> {
    const { paramsSchema, ...checked } = await this.validate(version, job);
    const imageRef = await atStage(DeployStage.BUILD, () => this.builder.build(checked, job));
    // A package may have been revoked while it was being installed.
    await atStage(DeployStage.REQUIREMENTS, () =>
      this.locks.assertNoneRevoked(version.runtime, checked.lock),
    );
    return { paramsSchema, lock: checked.lock, imageRef };
  }

  private async validate(
    version: Version,
    job: BuildJob,
  ): Promise<CheckedVersion & Pick<Built, 'paramsSchema'>> {
    const { id, number, runtime, intent } = version;
    const files = await this.lifecycle.filesOf(id);
    const entrypoint = files.get(ENTRYPOINT[runtime])?.toString() ?? '';
    const paramsSchema = await atStage(DeployStage.PARAMS, () =>
      extractParams(runtime, entrypoint, this.versionSettings),
    );
    const earlier = intent.upgrade
      ? undefined
      : (digest: string) => this.lifecycle.earlierLock(version, digest);
    const lock = await atStage(DeployStage.REQUIREMENTS, () => this.locks.lock(runtime, files, job, earlier));
    return { id, number, runtime, files, lock, paramsSchema };
  }

  private withinTimeLimit<T>(stopping: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const seconds = this.packageSettings.buildTimeoutSeconds;
    return withAbort(stopping, (controller) => {
      const giveUp = (): void =>
        controller.abort(new DomainError('BUILD_TIMEOUT', `The build ran past its limit of ${seconds} s.`));
      const deadline = setTimeout(giveUp, seconds * 1000);
      return unlessAborted(controller.signal, work(controller.signal)).finally(() => clearTimeout(deadline));
    });
  }

  private failureOf(error: unknown): DeployFailure {
    if (error instanceof DomainError) {
      return {
        stage: error instanceof RedeployError ? error.stage : DeployStage.BUILD,
        faults: error.faults,
      };
    }
    this.logger.error(error);
    return PLATFORM_FAILURE;
  }
}
