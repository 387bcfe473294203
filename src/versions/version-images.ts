import { Injectable } from '@nestjs/common';
import { Database, SIGNAL_CHANNEL, Signals, type Sql } from '../platform/index.js';
import { enqueue, jobIsHeld, Queue, Topic } from '../platform/queue/index.js';
import { RedeployError, type DeployFailure } from './redeploy-error.js';
import { versionSignal, type Version, type VersionRow } from './version.entity.js';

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
  ) {}

  /** Locks those of the versions that nothing is binding or serving at this moment. */
  async lockIdle(tx: Sql, versionIds: string[]): Promise<Set<string>> {
    const locked = await tx.rows<{ id: string }>(
      'select id from pawl.agent_versions where id = any($1) for update skip locked',
      [versionIds],
    );
    return new Set(locked.map(({ id }) => id));
  }

  async forget(tx: Sql, versionIds: string[]): Promise<void> {
    await tx.execute('update pawl.agent_versions set image_ref = null where id = any($1)', [versionIds]);
  }

  /** Has a worker build the image again, once however many ask, and waits for that. */
  async restore({ id, environment, agentId }: Version, signal?: AbortSignal): Promise<void> {
    await this.database.execute(
      `update pawl.agent_versions set rebuild_started_at = now(), rebuild_failure = null
       where id = $1 and image_ref is null and rebuild_started_at is null returning ${enqueue('$2')}`,
      [id, this.queue.jobsOf(ImageWanted, { versionId: id, environment, agentId })],
    );
    const ended = (): Promise<VersionRow | null> =>
      this.database.row(
        'select rebuild_failure from pawl.agent_versions where id = $1 and rebuild_started_at is null',
        [id],
      );
    const { rebuildFailure } = await this.signals.until(versionSignal(id), ended, signal);
    if (rebuildFailure) throw new RedeployError(rebuildFailure);
  }

  /** Writes nothing once the job has been taken from its worker. */
  async endRebuild(
    id: string,
    jobId: string,
    outcome: { imageRef?: string; failure?: DeployFailure },
  ): Promise<void> {
    await this.database.execute(
      `update pawl.agent_versions set image_ref = $3, rebuild_failure = $4, rebuild_started_at = null
       where id = $1 and rebuild_started_at is not null and ${jobIsHeld('$2')}
       returning pg_notify('${SIGNAL_CHANNEL}', $5)`,
      [id, jobId, outcome.imageRef, outcome.failure && JSON.stringify(outcome.failure), versionSignal(id)],
    );
  }
}
