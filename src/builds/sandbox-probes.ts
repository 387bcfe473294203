import { Inject, Injectable, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import { AgentsService } from '../agents/index.js';
import { BuildSandbox } from '../packages/index.js';
import { PLATFORM_OPTIONS, type PlatformOptions } from '../platform/index.js';
import { Fitness } from '../platform/queue/index.js';
import { FolderCache } from '../platform/storage/index.js';
import { Runtime } from '../runtimes/index.js';

/** What every run and build of an agent needs of its worker. */
export const sandboxFor = (runtime: Runtime): string => `sandbox:${runtime}`;

/** Finds out whether this worker can start a sandbox, and install packages, for each runtime. */
@Injectable()
export class SandboxProbes implements OnModuleInit, OnApplicationBootstrap {
  constructor(
    @Inject(PLATFORM_OPTIONS) private readonly options: PlatformOptions,
    private readonly agents: AgentsService,
    private readonly fitness: Fitness,
    private readonly sandbox: BuildSandbox,
    private readonly cache: FolderCache,
  ) {}

  onModuleInit(): void {
    this.fitness.define('sandbox', (runtime) => this.trySandbox(runtime as Runtime));
    this.fitness.define('installer', (runtime) => this.sandbox.check(runtime as Runtime, 'installer'));
  }

  async onApplicationBootstrap(): Promise<void> {
    if (this.options.worker) await this.fitness.examine(Object.values(Runtime).map(sandboxFor));
  }

  private async trySandbox(runtime: Runtime): Promise<void> {
    if (!(await this.agents.anyUses(runtime))) return;
    await this.cache.check();
    await this.sandbox.check(runtime, null);
  }
}
