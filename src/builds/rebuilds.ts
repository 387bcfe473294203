import { Injectable, type OnModuleInit } from '@nestjs/common';
import { PackageSettings, SILENT_JOB } from '../packages/index.js';
import { withAbort } from '../platform/index.js';
import { Queue } from '../platform/queue/index.js';
import { ImageWanted, LifecycleService, VersionImages, VersionsService } from '../versions/index.js';
import { failureOf, PLATFORM_FAILURE } from './build-failure.js';
import { Builder, type CheckedVersion } from './builder.js';
import { driverFor, RequiredDrivers } from './required-drivers.js';
import { sandboxFor } from './sandbox-probes.js';
import { withinTimeLimit } from './time-limit.js';

/** Builds the image of code that was accepted earlier: for a run on its own worker, and for a rollback by a job. */
@Injectable()
export class Rebuilds implements OnModuleInit {
  constructor(
    private readonly queue: Queue,
    private readonly settings: PackageSettings,
    private readonly versions: VersionsService,
    private readonly lifecycle: LifecycleService,
    private readonly images: VersionImages,
    private readonly builder: Builder,
    private readonly drivers: RequiredDrivers,
  ) {}

  onModuleInit(): void {
    this.queue.subscribe(ImageWanted, {
      task: 'rebuild',
      lane: { name: 'builds', slots: this.settings.buildSlots },
      // A rollback waits for it, so it goes ahead of the agent's deploys.
      share: ({ environment, agentId }) => ({ tenant: environment, owner: agentId, standing: 'resumed' }),
      needs: async ({ environment, versionId }) => [
        driverFor(environment),
        sandboxFor((await this.versions.getById(versionId)).runtime),
      ],
      handle: async ({ environment, versionId }, stopping, jobId) => {
        await this.drivers.assertMayServe(environment);
        const version = await this.sourceOf(versionId);
        const outcome = await withAbort(stopping, (controller) => this.build(version, controller)).then(
          (imageRef) => ({ imageRef }),
          (error: unknown) => ({ failure: failureOf(error, stopping) }),
        );
        await this.images.endRebuild(versionId, jobId, outcome);
      },
      giveUp: ({ versionId }, jobId) =>
        this.images.endRebuild(versionId, jobId, { failure: PLATFORM_FAILURE }),
    });
  }

  /** The version's own files and lock. */
  async sourceOf(id: string): Promise<CheckedVersion> {
    const [{ number, runtime, entrypoint, readsProject, executables }, files, lock] = await Promise.all([
      this.versions.getById(id),
      this.lifecycle.filesOf(id),
      this.lifecycle.lockOf(id),
    ]);
    return { id, number, runtime, files, lock, entrypoint, readsProject, executables };
  }

  build(version: CheckedVersion, controller = new AbortController()): Promise<string> {
    return withinTimeLimit(this.settings.buildTimeoutSeconds, controller, (signal) =>
      this.builder.build({ ...version, rebuild: true }, { ...SILENT_JOB, signal }),
    );
  }
}
