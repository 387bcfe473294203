import { Inject, Injectable, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import { INSTALLATION_KEY, keyNeed, Keyring, SecretsService, type Environment } from '../access/index.js';
import { driverFor, RequiredDrivers, sandboxFor } from '../builds/index.js';
import { PLATFORM_OPTIONS, type PlatformOptions } from '../platform/index.js';
import { Fitness } from '../platform/queue/index.js';
import { RunRequirements, type ClaimedRun } from '../runs/index.js';

/** What a run needs of its worker: a sandbox for its runtime, and the key that its journal is signed with. */
@Injectable()
export class RunNeeds implements OnModuleInit, OnApplicationBootstrap {
  constructor(
    @Inject(PLATFORM_OPTIONS) private readonly options: PlatformOptions,
    private readonly runs: RunRequirements,
    private readonly fitness: Fitness,
    private readonly keyring: Keyring,
    private readonly secrets: SecretsService,
    private readonly drivers: RequiredDrivers,
  ) {}

  onModuleInit(): void {
    this.fitness.define('key', async (id) => {
      if (!this.keyring.has(id) && (await this.isInUse(id))) this.keyring.assertHas(id);
    });
  }

  async onApplicationBootstrap(): Promise<void> {
    if (!this.options.worker) return;
    const ids = [...(await this.runs.sealKeyIds()), ...(await this.secrets.keyIds())];
    await this.fitness.examine(ids.map(keyNeed));
  }

  /** Any worker can end a run that was cancelled. */
  async of(runId: string): Promise<string[]> {
    const run = await this.runs.of(runId);
    if (!run) return [];
    const { environment, runtime, keyId } = run;
    const ofCode = runtime ? [driverFor(environment), sandboxFor(runtime)] : [];
    return [INSTALLATION_KEY, ...ofCode, ...(keyId ? [keyNeed(keyId)] : [])];
  }

  /** A workflow or a model loop has no sandbox, so any worker may have it. */
  assertDriver({
    agentId,
    environment,
    requiredDriver,
  }: ClaimedRun & Pick<Environment, 'requiredDriver'>): void {
    if (agentId !== null) this.drivers.assertHas(requiredDriver, environment);
  }

  /** Without this, a worker would go on with the journal under a key of its own, which nobody else could check. */
  assertKey({ keyId }: ClaimedRun): void {
    if (keyId !== null) this.keyring.assertHas(keyId);
  }

  private async isInUse(keyId: string): Promise<boolean> {
    return (await this.secrets.keyIds()).includes(keyId) || this.runs.includeKey(keyId);
  }
}
