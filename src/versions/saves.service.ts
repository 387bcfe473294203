import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import { recordChange, type Caller } from '../access/index.js';
import { subjectOf, type Agent } from '../agents/index.js';
import {
  Database,
  DomainError,
  Queue,
  Topic,
  type FileTree,
  type Sql,
  type Upload,
} from '../platform/index.js';
import { ENTRYPOINT } from '../runtimes/index.js';
import { lockAndAdopt, writeLegacyCode } from './activation.js';
import { readAgentFiles } from './agent-files.js';
import { storeFiles } from './file-content.entity.js';
import { extractParams } from './params/extract.js';
import { atStage, DeployStage } from './redeploy-error.js';
import { singleFileRequirements } from './single-file-packages.entity.js';
import {
  getVersion,
  type DeployIntent,
  type FileIndex,
  type Version,
  type VersionRow,
} from './version.entity.js';
import { VersionSettings } from './versions.settings.js';

export const VersionSaved = new Topic<{ versionId: string }>('version.saved');

export interface Save {
  caller: Caller;
  agent: Agent;
  intent: DeployIntent;
  note?: string | null;
}

/** Stores what a user saved. The caller has been checked already. */
@Injectable()
export class SavesService {
  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly settings: VersionSettings,
  ) {}

  async saveFiles(save: Save, uploads: readonly Upload[]): Promise<Version> {
    return this.create(save, await this.read(save.agent, uploads), () => Promise.resolve({}));
  }

  /** Replaces the entrypoint, and keeps the active version's other files. */
  async saveEntrypoint(save: Save, code: string): Promise<Version> {
    return this.create(save, await this.readEntrypoint(save.agent, code), filesToKeep);
  }

  /** The legacy save: no version and no build. */
  async saveSingleFile(caller: Caller, agent: Agent, code: string): Promise<Agent> {
    await this.readEntrypoint(agent, code);
    const params = await atStage(DeployStage.PARAMS, () => extractParams(agent.runtime, code, this.settings));
    return this.database.transaction(async (tx) => {
      await recordChange(tx, caller, { ...subjectOf(agent), action: 'code.saved' });
      return writeLegacyCode(tx, agent, code, params);
    });
  }

  private readEntrypoint(agent: Agent, code: string): Promise<FileTree> {
    return this.read(agent, [{ path: ENTRYPOINT[agent.runtime], content: code }]);
  }

  private read(agent: Agent, uploads: readonly Upload[]): Promise<FileTree> {
    return atStage(DeployStage.FILES, () => readAgentFiles(agent.runtime, uploads, this.settings));
  }

  /** The version, what to do once it is built, and its job commit together. */
  private async create(save: Save, files: FileTree, base: typeof filesToKeep): Promise<Version> {
    // Contents go first, so that the agent's row is locked only for the few statements that number the save.
    const saved = await storeFiles(this.database, files);
    return this.database.transaction(async (tx) => {
      const agent = await lockAndAdopt(tx, save.agent.id);
      const index = { ...(await base(tx, agent)), ...saved };
      const versionId = uuid();
      await tx.execute(
        `with numbered as (
           update pawl.agents set last_version_no = last_version_no + 1 where id = $2 returning last_version_no)
         insert into pawl.agent_versions (id, agent_id, version_no, state, files, intent, note, created_by)
         select $1, $2, last_version_no, 'BUILDING', $3, $4, $5, $6 from numbered`,
        [
          versionId,
          agent.id,
          JSON.stringify(index),
          JSON.stringify(save.intent),
          save.note,
          save.caller.actor,
        ],
      );
      const version = await getVersion(tx, versionId);
      await recordChange(tx, save.caller, {
        ...subjectOf(agent),
        action: 'version.saved',
        detail: { version: version.number, note: save.note ?? undefined },
      });
      await this.queue.publish(tx, VersionSaved, { versionId });
      return version;
    });
  }
}

async function filesToKeep(tx: Sql, agent: Agent): Promise<FileIndex> {
  const active = await tx.row<VersionRow>(
    'select files from pawl.agent_versions where id = $1 and not legacy',
    [agent.activeVersionId],
  );
  const files = active?.files ?? (await singleFileRequirements(tx, agent.runtime));
  const rival = await tx.row<VersionRow>(
    `select version_no from pawl.agent_versions
     where agent_id = $1 and state = 'BUILDING' and version_no > $2 and files - $3::text <> $4::jsonb - $3::text limit 1`,
    [agent.id, agent.highWaterMark, ENTRYPOINT[agent.runtime], JSON.stringify(files)],
  );
  if (!rival) return files;
  throw new DomainError(
    'STALE_BASE',
    `v${rival.versionNo} changes this agent's other files and is not live yet. Wait for it, and save again.`,
  );
}
