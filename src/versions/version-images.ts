import { Injectable } from '@nestjs/common';
import { Any, IsNull, Repository } from 'typeorm';
import { Database, InjectRepository, Signals, type Sql } from '../platform/database/index.js';
import { Queue, Topic } from '../platform/queue/index.js';
import type { DeployFailure } from './deploy-failure.js';
import { RedeployError } from './redeploy-error.js';
import { versionSignal, VersionRow, type Version } from './version.entity.js';
import { BEGIN_REBUILD, END_REBUILD, READ_OLDEST_BUILD_START } from './version.store.js';

export const ImageWanted = new Topic<{ versionId: string; environment: string; agentId: string }>(
  'image.wanted',
);

/** Takes an image from a built version, and gives it back. */
@Injectable()
export class VersionImages {
  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly signals: Signals,
    @InjectRepository(VersionRow) private readonly versions: Repository<VersionRow>,
  ) {}

  /** When the oldest build in flight began, or else now. What it has stored since is in no image's name yet. */
  async buildingSince(): Promise<Date> {
    return (await this.database.one(READ_OLDEST_BUILD_START)).since;
  }

  /** Locks those of the versions that nothing is binding or serving at this moment. */
  async lockIdle(tx: Sql, versionIds: string[]): Promise<Set<string>> {
    const locked = await tx.repository(VersionRow).find({
      select: { id: true },
      where: { id: Any(versionIds) },
      lock: { mode: 'pessimistic_write', onLocked: 'skip_locked' },
    });
    return new Set(locked.map(({ id }) => id));
  }

  async forget(tx: Sql, versionIds: string[]): Promise<void> {
    await tx.repository(VersionRow).update({ id: Any(versionIds) }, { imageRef: null });
  }

  /** Has a worker build the image again, once however many ask, and waits for that. */
  async restore({ id, environment, agentId }: Version, signal?: AbortSignal): Promise<void> {
    const jobs = this.queue.jobsOf(ImageWanted, { versionId: id, environment, agentId });
    await this.database.execute(BEGIN_REBUILD, { id, jobs });
    const ended = (): Promise<VersionRow | null> =>
      this.versions.findOne({
        select: { id: true, rebuildFailure: true },
        where: { id, rebuildStartedAt: IsNull() },
      });
    const { rebuildFailure } = await this.signals.until(versionSignal(id), ended, signal);
    if (rebuildFailure) throw new RedeployError(rebuildFailure);
  }

  /** Writes nothing once the job has been taken from its worker. */
  async endRebuild(
    id: string,
    jobId: string,
    { imageRef, failure }: { imageRef?: string; failure?: DeployFailure },
  ): Promise<void> {
    await this.database.execute(END_REBUILD, { id, jobId, imageRef, failure, signal: versionSignal(id) });
  }
}
