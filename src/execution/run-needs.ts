import { Inject, Injectable, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import { keyNeed, Keyring, SecretsService } from '../access/index.js';
import { sandboxFor } from '../builds/index.js';
import { Database, PLATFORM_OPTIONS, type PlatformOptions } from '../platform/index.js';
import { Fitness } from '../platform/queue/index.js';
import { SEAL_KEY_ID, type ClaimedRun } from '../runs/index.js';
import type { Runtime } from '../runtimes/index.js';

/** What a run needs of its worker: a sandbox for its runtime, and the key that its journal is signed with. */
@Injectable()
export class RunNeeds implements OnModuleInit, OnApplicationBootstrap {
  constructor(
    @Inject(PLATFORM_OPTIONS) private readonly options: PlatformOptions,
    private readonly database: Database,
    private readonly fitness: Fitness,
    private readonly keyring: Keyring,
    private readonly secrets: SecretsService,
  ) {}

  onModuleInit(): void {
    this.fitness.define('key', async (id) => {
      if (!this.keyring.has(id) && (await this.isInUse(id))) this.keyring.assertHas(id);
    });
  }

  async onApplicationBootstrap(): Promise<void> {
    if (!this.options.worker) return;
    const seals = await this.database.rows<{ id: string }>(
      `select distinct ${SEAL_KEY_ID} as id from pawl.agent_runs where finished_at is null and journal_seal is not null`,
    );
    const ids = [...seals.map(({ id }) => id), ...(await this.secrets.keyIds())];
    await this.fitness.examine(ids.map(keyNeed));
  }

  /** Any worker can end a run that was cancelled. */
  async of(runId: string): Promise<string[]> {
    const run = await this.database.row<{ runtime: Runtime | null; keyId: string | null }>(
      `select (select runtime from pawl.agents where id = agent_id), ${SEAL_KEY_ID} as key_id
       from pawl.agent_runs where id = $1 and finished_at is null and not cancel_requested`,
      [runId],
    );
    return [run?.runtime && sandboxFor(run.runtime), run?.keyId && keyNeed(run.keyId)].filter(
      (need) => typeof need === 'string',
    );
  }

  /** Without this, a worker would go on with the journal under a key of its own, which nobody else could check. */
  assertKey({ keyId }: ClaimedRun): void {
    if (keyId !== null) this.keyring.assertHas(keyId);
  }

  private async isInUse(keyId: string): Promise<boolean> {
    if ((await this.secrets.keyIds()).includes(keyId)) return true;
    const signed = await this.database.execute(
      `select from pawl.agent_runs run where finished_at is null and (${SEAL_KEY_ID} = $1
         or exists (select from pawl.run_journal where run_id = run.id and starts_with(mac, $1 || ':'))) limit 1`,
      [keyId],
    );
    return signed > 0;
  }
}
