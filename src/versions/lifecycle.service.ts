import { Injectable } from '@nestjs/common';
import { changeBy, recordChange, type Caller } from '../access/index.js';
import { batchById, Database, Signals, type Sql } from '../platform/database/index.js';
import type { Fault } from '../platform/index.js';
import { Queue, Topic } from '../platform/queue/index.js';
import type { FileTree } from '../platform/storage/index.js';
import type { Lock } from '../runtimes/index.js';
import { COMPLETE } from './activation.store.js';
import { ActivationsService } from './activations.service.js';
import { DeployStage, type DeployFailure } from './deploy-failure.js';
import { readFiles } from './file-content.store.js';
import type { ParamsSchema } from './params/field.js';
import { cancelSignal, changeTo, MAX_LEFT_TO_RUNS, versionSignal, type Version } from './version.entity.js';
import { APPEND_LOG, FAIL_BUILD, FIND_EARLIER_LOCK, NOTE_LEFT_TO_RUNS, READ_LOCKS } from './version.store.js';

export const VersionFailed = new Topic<{ versionId: string }>('version.failed');

export interface Built {
  paramsSchema: ParamsSchema;
  lock: Lock | null;
  imageRef: string;
  warnings?: Fault[];
  /** Why it may not go live, though it has built. */
  failure?: DeployFailure;
}

/** A worker's hold on a build. Once its job has been taken over, it writes nothing. */
export type HeldBuild = Version & { jobId: string };

/** What every write to a build takes. PostgreSQL's text cannot hold a NUL. */
const aboutBuild = ({ id, jobId }: Version & { jobId?: string }, log: string): object => ({
  id,
  jobId,
  log: log.replaceAll('\0', '\u2400'),
  signal: versionSignal(id),
});

/** What happens to a version between its save and the end of its build. */
@Injectable()
export class LifecycleService {
  private readonly loadLock = batchById((ids) => this.database.rows(READ_LOCKS, { ids }));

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

  async noteLeftToRuns(id: string, reasons: Record<string, string>): Promise<void> {
    await this.database.execute(NOTE_LEFT_TO_RUNS, { id, reasons, limit: MAX_LEFT_TO_RUNS });
  }

  /** The lock that this agent last built with these requirements. The active version's comes first. */
  async earlierLock({ agentId }: Version, requirementsDigest: string): Promise<Lock | null> {
    return (await this.database.row(FIND_EARLIER_LOCK, { agentId, requirementsDigest }))?.lock ?? null;
  }

  /** The stage travels with the log, so a quick build pays for neither. */
  async appendLog(version: HeldBuild, text: string, stage: DeployStage): Promise<void> {
    await this.database.execute(APPEND_LOG, { ...aboutBuild(version, text), stage });
  }

  /** Leaves the agent as it was. */
  async fail(version: HeldBuild, failure: DeployFailure, log = ''): Promise<void> {
    await this.database.transaction(async (tx) => {
      if (!(await tx.execute(FAIL_BUILD, { ...aboutBuild(version, log), failure }))) return;
      const change = changeTo(version, 'version.failed', { stage: failure.stage });
      await recordChange(tx, { actor: version.createdBy }, change);
      await this.queue.publish(tx, VersionFailed, { versionId: version.id });
    });
  }

  /** It fails at once, whatever its worker is doing, and can never complete. False if the build had ended. */
  cancel({ actor }: Caller, version: Version): Promise<boolean> {
    const faults = [{ code: 'BUILD_CANCELLED', message: `${actor} cancelled this build.` }];
    const failure = { stage: version.stage ?? DeployStage.BUILD, faults };
    return this.database.transaction(async (tx) => {
      if (!(await tx.execute(FAIL_BUILD, { ...aboutBuild(version, ''), failure }))) return false;
      await recordChange(tx, { actor }, changeTo(version, 'build.cancelled'));
      await this.signals.send(tx, cancelSignal(version.id));
      return true;
    });
  }

  /** Marks it built and, if asked, activates it or starts its canary with that: unless the mark has passed it. */
  async complete(version: HeldBuild, built: Built, log: string, release: boolean): Promise<void> {
    const { paramsSchema, lock, imageRef, warnings, failure } = built;
    const by = { actor: version.createdBy };
    const markBuilt = (sql: Sql, activate: boolean): Promise<number> =>
      sql.execute(COMPLETE, {
        ...aboutBuild(version, log),
        activate,
        imageRef,
        failure: failure ?? null,
        warnings: warnings?.length ? JSON.stringify(warnings) : null,
        paramsSchema: paramsSchema && JSON.stringify(paramsSchema),
        lock,
        requirementsDigest: lock?.requirementsDigest,
        change: changeBy(by, changeTo(version, 'version.activated')),
      });
    const { canary } = version.intent;
    if (failure)
      return this.database.transaction(async (tx) => {
        if (!(await markBuilt(tx, false))) return;
        await recordChange(tx, by, changeTo(version, 'version.refused', { stage: failure.stage }));
      });
    if (!release || !canary) return void (await markBuilt(this.database, release));
    await this.database.transaction(async (tx) => {
      if (await markBuilt(tx, false)) await this.activations.promote(version, by, canary, tx);
    });
  }
}
