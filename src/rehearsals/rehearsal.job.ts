import { Injectable, type OnModuleInit } from '@nestjs/common';
import pLimit from 'p-limit';
import { INSTALLATION_KEY } from '../access/index.js';
import { driverFor, RequiredDrivers, sandboxFor } from '../builds/index.js';
import type { Purse } from '../gateway/index.js';
import { Database } from '../platform/database/index.js';
import { Queue, Topic } from '../platform/queue/index.js';
import { VersionsService } from '../versions/index.js';
import { Rehearsal, RehearsalCase, rehearsalSignal } from './rehearsal.entity.js';
import { ADD_CASE, FINISH, RESERVE, SETTLE } from './rehearsal.store.js';
import { RehearsalSettings } from './rehearsals.settings.js';
import { Rehearser } from './rehearser.js';

export const RehearsalAsked = new Topic<{ id: string; versionId: string }>('rehearsal.asked');

/** Carries out a rehearsal that somebody has asked for. After a restart it goes on with the runs that are left. */
@Injectable()
export class RehearsalJob implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly settings: RehearsalSettings,
    private readonly versions: VersionsService,
    private readonly rehearser: Rehearser,
    private readonly drivers: RequiredDrivers,
  ) {}

  onModuleInit(): void {
    this.queue.subscribe(RehearsalAsked, {
      task: 'rehearse',
      lane: { name: 'rehearsals', slots: 1 },
      needs: async ({ versionId }) => {
        const version = await this.versions.load(versionId);
        return version ? [INSTALLATION_KEY, driverFor(version.environment), sandboxFor(version.runtime)] : [];
      },
      handle: ({ id }, stopping) => this.handle(id, stopping),
      giveUp: ({ id }) => this.finish(id),
    });
  }

  private async handle(id: string, signal: AbortSignal): Promise<void> {
    const rehearsal = await this.database.repository(Rehearsal).findOneBy({ id });
    if (!rehearsal || rehearsal.finishedAt) return;
    const version = await this.versions.getById(rehearsal.versionId);
    await this.drivers.assertMayServe(version.environment);
    const played = await this.database
      .repository(RehearsalCase)
      .find({ select: { runId: true }, where: { rehearsalId: id } });
    await this.rehearser.rehearse({
      version,
      runIds: rehearsal.runIds.filter((each) => !played.some(({ runId }) => runId === each)),
      seconds: this.settings.seconds,
      purse: rehearsal.maxCostUsd === null ? undefined : this.purseOf(id),
      signal,
      onFinding: (finding) => this.database.execute(ADD_CASE, { ...finding, rehearsalId: id }),
    });
    await this.finish(id);
  }

  /** It is kept in the row, so that the cap holds across workers. Calls go out one at a time, so that each has all the room that is left. */
  private purseOf(id: string): Purse {
    const oneAtATime = pLimit(1);
    return {
      spend: (usd, call) =>
        oneAtATime(async () => {
          if (!(await this.database.execute(RESERVE, { id, usd }))) return false;
          await this.database.execute(SETTLE, { id, usd: (await call()) - usd });
          return true;
        }),
    };
  }

  private async finish(id: string): Promise<void> {
    await this.database.execute(FINISH, { id, signal: rehearsalSignal(id) });
  }
}
