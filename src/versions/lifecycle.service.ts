import { Injectable } from '@nestjs/common';
import { recordChange, type Caller } from '../access/index.js';
import { agentSubject } from '../agents/index.js';
import {
  batchById,
  Database,
  Queue,
  SIGNAL_CHANNEL,
  Signals,
  Topic,
  type FileTree,
  type Sql,
} from '../platform/index.js';
import type { Lock } from '../runtimes/index.js';
import { activateIfNewest, rollBackTo } from './activation.js';
import { readFiles } from './file-content.entity.js';
import type { ParamsSchema } from './params/field.js';
import type { DeployFailure } from './redeploy-error.js';
import { versionSignal, type Version, type VersionRow } from './version.entity.js';

export const VersionFailed = new Topic<{ versionId: string }>('version.failed');

export interface Built {
  paramsSchema: ParamsSchema;
  lock: Lock | null;
  imageRef: string;
}

/** PostgreSQL's text cannot hold a NUL. */
const printable = (log: string): string => log.replaceAll('\0', '\u2400');

/** What happens to a version after it is saved. The releases module decides, and this one writes. */
@Injectable()
export class LifecycleService {
  private readonly loadLock = batchById((ids) =>
    this.database.rows<VersionRow>('select id, lock from pawl.agent_versions where id = any($1)', [ids]),
  );

  constructor(
    private readonly database: Database,
    private readonly signals: Signals,
    private readonly queue: Queue,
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
      `(select lock from pawl.agent_versions
        where id = (select active_version_id from pawl.agents where id = $1) and requirements_digest = $2)
       union all
       (select lock from pawl.agent_versions
        where agent_id = $1 and requirements_digest = $2 order by version_no desc limit 1)
       limit 1`,
      [agentId, requirementsDigest],
    );
    return row?.lock ?? null;
  }

  async appendLog({ id }: Version, text: string): Promise<void> {
    await this.database.execute(
      `update pawl.agent_versions set build_log = build_log || $2 where id = $1 and state = 'BUILDING'
       returning pg_notify('${SIGNAL_CHANNEL}', $3)`,
      [id, printable(text), versionSignal(id)],
    );
  }

  /** Leaves the agent as it was. */
  async fail(version: Version, failure: DeployFailure, log = ''): Promise<void> {
    await this.database.transaction(async (tx) => {
      if (!(await this.end(tx, version, log, `state = 'FAILED', failure = $3`, [JSON.stringify(failure)])))
        return;
      await record(tx, version, 'version.failed', { stage: failure.stage });
      await this.queue.publish(tx, VersionFailed, { versionId: version.id });
    });
  }

  /** Marks it built and, if asked, activates it in the same transaction: unless the mark has passed it. */
  async complete(version: Version, built: Built, log: string, activate: boolean): Promise<void> {
    const { paramsSchema, lock, imageRef } = built;
    const changes = `state = 'BUILT', params_schema = $3, lock = $4, requirements_digest = $5, image_ref = $6`;
    const values = [
      paramsSchema && JSON.stringify(paramsSchema),
      lock && JSON.stringify(lock),
      lock?.requirementsDigest,
      imageRef,
    ];
    await this.database.transaction(async (tx) => {
      if (!(await this.end(tx, version, log, changes, values))) return;
      if (activate && (await activateIfNewest(tx, version))) await record(tx, version, 'version.activated');
    });
  }

  async rollBack(caller: Caller, version: Version, reason?: string | null): Promise<void> {
    await this.database.transaction(async (tx) => {
      await rollBackTo(tx, version);
      await record(tx, version, 'version.rolledBack', { reason: reason ?? undefined }, caller.actor);
    });
  }

  /** A build ends once, however many workers tried it. */
  private async end(
    tx: Sql,
    { id }: Version,
    log: string,
    changes: string,
    values: unknown[],
  ): Promise<boolean> {
    const ended = await tx.execute(
      `update pawl.agent_versions set ${changes}, build_log = build_log || $2, finished_at = now()
       where id = $1 and state = 'BUILDING'`,
      [id, printable(log), ...values],
    );
    await this.signals.send(tx, versionSignal(id));
    return ended > 0;
  }
}

function record(
  tx: Sql,
  version: Version,
  action: string,
  detail = {},
  actor = version.createdBy,
): Promise<void> {
  return recordChange(
    tx,
    { actor },
    {
      environment: version.environment,
      subject: agentSubject(version.agentName),
      action,
      detail: { version: version.number, ...detail },
    },
  );
}
