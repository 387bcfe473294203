import { Injectable } from '@nestjs/common';
import { changeValues, recordChange, type Caller } from '../access/index.js';
import { batchById, Database, SIGNAL_CHANNEL, Signals, type FileTree, type Sql } from '../platform/index.js';
import { jobIsHeld, Queue, Topic } from '../platform/queue/index.js';
import type { Lock } from '../runtimes/index.js';
import { COMPLETE } from './activation.js';
import { ActivationsService } from './activations.service.js';
import { readFiles } from './file-content.entity.js';
import type { ParamsSchema } from './params/field.js';
import { DeployStage, type DeployFailure } from './redeploy-error.js';
import {
  cancelSignal,
  changeTo,
  LOCK_OF_VERSION,
  versionSignal,
  type Version,
  type VersionRow,
} from './version.entity.js';

export const VersionFailed = new Topic<{ versionId: string }>('version.failed');

export interface Built {
  paramsSchema: ParamsSchema;
  lock: Lock | null;
  imageRef: string;
}

/** A worker's hold on a build. Once its job has been taken over, it writes nothing. */
export type HeldBuild = Version & { jobId: string };

/** PostgreSQL's text cannot hold a NUL. */
const printable = (log: string): string => log.replaceAll('\0', '\u2400');

/** What happens to a version between its save and the end of its build. */
@Injectable()
export class LifecycleService {
  private readonly loadLock = batchById((ids) =>
    this.database.rows<VersionRow>(
      `select v.id, ${LOCK_OF_VERSION} as lock
       from pawl.agent_versions v join pawl.agents a on a.id = v.agent_id where v.id = any($1)`,
      [ids],
    ),
  );

  constructor(
    private readonly database: Database,
    private readonly signals: Signals,
    private readonly queue: Queue,
    private readonly activations: ActivationsService,
  ) {}

  filesOf(versionId: string): Promise<FileTree> {
    return readFiles(this.database, versionId);
  }

  async lockOf(versionId: string): Promise<Lock | null> {
    return (await this.loadLock(versionId))?.lock ?? null;
  }

  /** The lock that this agent last built with these requirements. The active version's comes first. */
  async earlierLock({ agentId }: Version, requirementsDigest: string): Promise<Lock | null> {
    const row = await this.database.row<VersionRow>(
      `(select serving.lock from pawl.agents a join pawl.agent_versions v on v.id = a.active_version_id,
          lateral (select ${LOCK_OF_VERSION} as lock) as serving
        where a.id = $1 and serving.lock ->> 'requirementsDigest' = $2)
       union all
       (select lock from pawl.agent_versions
        where agent_id = $1 and requirements_digest = $2 order by version_no desc limit 1)
       limit 1`,
      [agentId, requirementsDigest],
    );
    return row?.lock ?? null;
  }

  /** The stage travels with the log, so a quick build pays for neither. */
  async appendLog({ id, jobId }: HeldBuild, text: string, stage: DeployStage): Promise<void> {
    await this.database.execute(
      `update pawl.agent_versions set build_log = build_log || $2, stage = $3
       where id = $1 and state = 'BUILDING' and ${jobIsHeld('$5')} returning pg_notify('${SIGNAL_CHANNEL}', $4)`,
      [id, printable(text), stage, versionSignal(id), jobId],
    );
  }

  /** Leaves the agent as it was. */
  async fail(version: HeldBuild, failure: DeployFailure, log = ''): Promise<void> {
    await this.database.transaction(async (tx) => {
      if (!(await markFailed(tx, version, failure, log))) return;
      const change = changeTo(version, 'version.failed', { stage: failure.stage });
      await recordChange(tx, { actor: version.createdBy }, change);
      await this.queue.publish(tx, VersionFailed, { versionId: version.id });
    });
  }

  /** It fails at once, whatever its worker is doing, and can never complete. False if the build had ended. */
  cancel({ actor }: Caller, version: Version): Promise<boolean> {
    const faults = [{ code: 'BUILD_CANCELLED', message: `${actor} cancelled this build.` }];
    return this.database.transaction(async (tx) => {
      if (!(await markFailed(tx, version, { stage: version.stage ?? DeployStage.BUILD, faults }, '')))
        return false;
      await recordChange(tx, { actor }, changeTo(version, 'build.cancelled'));
      await this.signals.send(tx, cancelSignal(version.id));
      return true;
    });
  }

  /** Marks it built and, if asked, activates it or starts its canary with that: unless the mark has passed it. */
  async complete(version: HeldBuild, built: Built, log: string, release: boolean): Promise<void> {
    const { paramsSchema, lock, imageRef } = built;
    const by = { actor: version.createdBy };
    const markBuilt = (sql: Sql, activate: boolean): Promise<number> =>
      sql.execute(COMPLETE, [
        version.id,
        ...changeValues(by, changeTo(version, 'version.activated')),
        activate,
        paramsSchema && JSON.stringify(paramsSchema),
        lock && JSON.stringify(lock),
        lock?.requirementsDigest,
        imageRef,
        printable(log),
        versionSignal(version.id),
        version.jobId,
      ]);
    const { canary } = version.intent;
    if (!release || !canary) return void (await markBuilt(this.database, release));
    await this.database.transaction(async (tx) => {
      if (await markBuilt(tx, false)) await this.activations.promote(version, by, canary, tx);
    });
  }
}

/** A build ends once, however many workers tried it. */
async function markFailed(
  tx: Sql,
  { id, jobId }: Version & { jobId?: string },
  failure: DeployFailure,
  log: string,
): Promise<boolean> {
  const ended = await tx.execute(
    `update pawl.agent_versions
     set state = 'FAILED', failure = $2, build_log = build_log || $3, stage = null, finished_at = now()
     where id = $1 and state = 'BUILDING' and ($5::bigint is null or ${jobIsHeld('$5')})
     returning pg_notify('${SIGNAL_CHANNEL}', $4)`,
    [id, JSON.stringify(failure), printable(log), versionSignal(id), jobId],
  );
  return ended > 0;
}
