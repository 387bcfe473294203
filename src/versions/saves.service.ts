import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import { changeValues, insertChange, recordChange, type Caller } from '../access/index.js';
import { archivedError, assertNotArchived, subjectOf, type Agent } from '../agents/index.js';
import { Database, prepared, type FileTree, type Sql, type Upload } from '../platform/index.js';
import { enqueue, explainFullBacklog, Queue, Topic } from '../platform/queue/index.js';
import { ENTRYPOINT } from '../runtimes/index.js';
import { adopt, hasCodeWithoutVersion, lockAgent, writeLegacyCode } from './activation.js';
import { readAgentFiles } from './agent-files.js';
import { INSERT_CONTENTS, packFiles, type PackedFiles } from './file-content.entity.js';
import { ParamsReader } from './params-reader.js';
import { atStage, DeployStage } from './redeploy-error.js';
import { assertBaseIsCurrent, assertExpected, KEPT_FILES } from './save-checks.js';
import { VERSION_COLUMNS, type DeployIntent, type Version } from './version.entity.js';
import { VersionSettings } from './versions.settings.js';

export const VersionSaved = new Topic<{ versionId: string; environment: string; agentId: string }>(
  'version.saved',
);

export interface Save {
  caller: Caller;
  agent: Agent;
  intent: DeployIntent;
  note?: string | null;
  expectedVersion?: number | null;
}

type Draft = Save & { files: PackedFiles; keepsOtherFiles: boolean };

/** The version, its files, what to do once it is built, and its job: unless the agent's row has changed. */
const CREATE = prepared(
  `with a as (
     update pawl.agents set last_version_no = last_version_no + 1
     where id = $9 and archived_at is null and (active_version_id is not null or code is null)
       and (last_version_no, high_water_mark, active_version_id, canary_version_id)
           is not distinct from ($10::int, $11::int, $12::uuid, $13::uuid)
     returning *
   ), v as (
     insert into pawl.agent_versions (id, agent_id, version_no, state, files, intent, note, created_by)
     select $14, id, last_version_no, 'BUILDING', case when $15 then ${KEPT_FILES} else '{}' end || $16, $17, $18, $19
     from a returning *
   ), stored as (${INSERT_CONTENTS}), logged as (${insertChange(3)} from v)
   select ${VERSION_COLUMNS}, ${enqueue('$20')} as jobs from v, a`,
);

/** Stores what a user saved. The caller has been checked already. */
@Injectable()
export class SavesService {
  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly settings: VersionSettings,
    private readonly params: ParamsReader,
  ) {}

  async saveFiles(save: Save, uploads: readonly Upload[]): Promise<Version> {
    const files = packFiles(await this.read(save.agent, uploads));
    return this.create({ ...save, files, keepsOtherFiles: false });
  }

  /** Replaces the entrypoint, and keeps the active version's other files. */
  async saveEntrypoint(save: Save, code: string): Promise<Version> {
    const files = packFiles(await this.readEntrypoint(save.agent, code));
    return this.create({ ...save, files, keepsOtherFiles: true });
  }

  /** The legacy save: no version and no build. */
  async saveSingleFile(caller: Caller, agent: Agent, code: string): Promise<Agent> {
    await this.readEntrypoint(agent, code);
    const params = await atStage(DeployStage.PARAMS, () => this.params.read(agent.runtime, code));
    return this.database.transaction(async (tx) => {
      const saved = await writeLegacyCode(tx, agent, code, params);
      if (!saved) throw archivedError(agent);
      await recordChange(tx, caller, { ...subjectOf(agent), action: 'code.saved' });
      return saved;
    });
  }

  private readEntrypoint(agent: Agent, code: string): Promise<FileTree> {
    return this.read(agent, [{ path: ENTRYPOINT[agent.runtime], content: code }]);
  }

  private read(agent: Agent, uploads: readonly Upload[]): Promise<FileTree> {
    return atStage(DeployStage.FILES, () => readAgentFiles(agent.runtime, uploads, this.settings));
  }

  /** A save that has the agent to itself is one statement. One that loses a race goes again, under the row's lock. */
  private async create(draft: Draft): Promise<Version> {
    const version =
      (hasCodeWithoutVersion(draft.agent) ? null : await this.tryCreate(this.database, draft)) ??
      (await this.database.transaction(async (tx) =>
        this.tryCreate(tx, { ...draft, agent: await lockAgent(tx, draft.agent.id) }),
      ));
    if (!version) throw new Error(`The row of agent ${draft.agent.id} changed under its lock.`);
    return version;
  }

  private async tryCreate(sql: Sql, draft: Draft): Promise<Version | null> {
    const { caller, files, note, expectedVersion } = draft;
    assertNotArchived(draft.agent);
    if (typeof expectedVersion === 'number') await assertExpected(sql, draft.agent, expectedVersion);
    const agent = await adopt(sql, draft.agent);
    if (draft.keepsOtherFiles) await assertBaseIsCurrent(sql, agent);
    const versionId = uuid();
    const detail = { version: agent.lastVersionNo + 1, note: note ?? undefined };
    return sql
      .row<Version>(CREATE, [
        ...files.values,
        ...changeValues(caller, { ...subjectOf(agent), action: 'version.saved', detail }),
        agent.id,
        agent.lastVersionNo,
        agent.highWaterMark,
        agent.activeVersionId,
        agent.canaryVersionId,
        versionId,
        draft.keepsOtherFiles,
        JSON.stringify(files.index),
        draft.intent,
        note,
        caller.actor,
        this.queue.jobsOf(VersionSaved, { versionId, environment: agent.environment, agentId: agent.id }),
      ])
      .catch(explainFullBacklog);
  }
}
