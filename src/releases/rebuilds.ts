import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Builder, sandboxFor } from '../builds/index.js';
import { PackageSettings, SILENT_JOB } from '../packages/index.js';
import { withAbort } from '../platform/index.js';
import { Queue } from '../platform/queue/index.js';
import { ImageWanted, LifecycleService, VersionImages, VersionsService } from '../versions/index.js';
import { failureOf, PLATFORM_FAILURE } from './build-failure.js';
import { DeploySettings } from './deploy.job.js';
import { withinTimeLimit } from './time-limit.js';

/** Builds an image that retention has collected, from its version's own files and lock. */
@Injectable()
export class Rebuilds implements OnModuleInit {
  constructor(
    private readonly queue: Queue,
    private readonly settings: DeploySettings,
    private readonly packageSettings: PackageSettings,
    private readonly versions: VersionsService,
    private readonly lifecycle: LifecycleService,
    private readonly images: VersionImages,
    private readonly builder: Builder,
  ) {}

  onModuleInit(): void {
    this.queue.subscribe(ImageWanted, {
      task: 'rebuild',
      lane: { name: 'builds', slots: this.settings.slots },
      // A rollback waits for it, so it goes ahead of the agent's deploys.
      share: ({ environment, agentId }) => ({ tenant: environment, owner: agentId, standing: 'resumed' }),
      needs: async ({ versionId }) => {
        const version = await this.versions.load(versionId);
        return version ? [sandboxFor(version.runtime)] : [];
      },
      handle: async ({ versionId }, stopping, jobId) => {
        const outcome = await withAbort(stopping, (controller) => this.build(versionId, controller)).catch(
          (error: unknown) => ({ failure: failureOf(error, stopping) }),
        );
        await this.images.endRebuild(versionId, jobId, outcome);
      },
      giveUp: ({ versionId }, jobId) =>
        this.images.endRebuild(versionId, jobId, { failure: PLATFORM_FAILURE }),
    });
  }

  private async build(id: string, controller: AbortController): Promise<{ imageRef?: string }> {
    const [version, files, lock] = await Promise.all([
      this.versions.load(id),
      this.lifecycle.filesOf(id),
      this.lifecycle.lockOf(id),
    ]);
    if (!version) return {};
    const { number, runtime } = version;
    const imageRef = await withinTimeLimit(this.packageSettings.buildTimeoutSeconds, controller, (signal) =>
      this.builder.build({ id, number, runtime, files, lock }, { ...SILENT_JOB, signal }),
    );
    return { imageRef };
  }
}
