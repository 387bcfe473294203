import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import { changeBy, recordChange, type Caller } from '../access/index.js';
import { assertNotArchived, subjectOf, type Agent } from '../agents/index.js';
import { Database, type Sql } from '../platform/database/index.js';
import { canonicalJson, DomainError, sha256 } from '../platform/index.js';
import { explainFullBacklog, Queue, Topic } from '../platform/queue/index.js';
import type { FileTree, Upload } from '../platform/storage/index.js';
import { ENTRYPOINT, SOURCE_FILE } from '../runtimes/index.js';
import { adopt, hasCodeWithoutVersion, lockAgent, WRITE_LEGACY_CODE } from './activation.store.js';
import {
  chooseEntrypoint,
  readAgentFiles,
  readExecutableBits,
  type Entrypoint,
  type ExecutableBits,
} from './agent-files.js';
import { DeployStage } from './deploy-failure.js';
import { packFiles, readFiles, type PackedFiles } from './file-content.store.js';
import { ParamsReader } from './params-reader.js';
import { atStage } from './redeploy-error.js';
import { assertBaseIsCurrent, assertExpected, findConflict, type Expected } from './save-checks.js';
import type { DeployIntent, Version } from './version.entity.js';
import { CREATE_VERSION, FIND_BY_KEY, FIND_ENTRYPOINT } from './version.store.js';
import { VersionSettings } from './versions.settings.js';

export const VersionSaved = new Topic<{ versionId: string; environment: string; agentId: string }>(
  'version.saved',
);

export interface Save extends Expected {
  caller: Caller;
  agent: Agent;
  intent: DeployIntent;
  note?: string | null;
  idempotencyKey?: string | null;
}

type Draft = Save & {
  files: PackedFiles;
  bits: ExecutableBits;
  entrypoint: Entrypoint;
  readsProject?: boolean;
  keepsOtherFiles: boolean;
};

/** Stores what a user saved. The caller has been checked already. */
@Injectable()
export class SavesService {
  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly settings: VersionSettings,
    private readonly params: ParamsReader,
  ) {}

  async saveFiles(save: Save, uploads: readonly Upload[], named?: string | null): Promise<Version> {
    const { agent } = save;
    const files = await this.read(agent, uploads);
    const wanted = named ?? (await this.findKeptEntrypoint(agent, files));
    const entrypoint = await atStage(DeployStage.FILES, () => chooseEntrypoint(agent.runtime, files, wanted));
    const bits = readExecutableBits(files, uploads);
    return this.create({ ...save, files: packFiles(files), bits, entrypoint, keepsOtherFiles: false });
  }

  /** Another version's files, byte for byte. */
  async saveCopy(save: Save, source: Version): Promise<Version> {
    const files = await readFiles(this.database, source.id);
    const entrypoint = chooseEntrypoint(source.runtime, files, source.entrypoint);
    const { readsProject } = source;
    return this.create({
      ...save,
      files: packFiles(files),
      bits: { set: source.executables, unsaid: [] },
      entrypoint,
      readsProject,
      keepsOtherFiles: false,
    });
  }

  /** Replaces the entrypoint, and keeps the active version's other files. */
  async saveEntrypoint(save: Save, code: string): Promise<Version> {
    const files = packFiles(await this.readEntrypoint(save.agent, code));
    const entrypoint = { path: ENTRYPOINT[save.agent.runtime], isNamed: false };
    return this.create({ ...save, files, bits: { set: [], unsaid: [] }, entrypoint, keepsOtherFiles: true });
  }

  /** The legacy save: no version and no build. */
  async saveSingleFile(
    caller: Caller,
    agent: Agent,
    code: string,
    expectedCode?: string | null,
  ): Promise<Agent> {
    await this.readEntrypoint(agent, code);
    const params = await atStage(DeployStage.PARAMS, () => this.params.read(agent.runtime, code));
    return this.database.transaction(async (tx) => {
      const locked = await lockAgent(tx, agent.id);
      assertNotArchived(locked);
      // A save that is sent again finds its own code.
      if (typeof expectedCode === 'string' && hasCodeWithoutVersion(locked) && locked.code === code)
        return locked;
      await assertExpected(tx, locked, { expectedCode });
      const saved = await tx.one(WRITE_LEGACY_CODE, {
        id: agent.id,
        code,
        paramsSchema: params && JSON.stringify(params),
      });
      await recordChange(tx, caller, { ...subjectOf(agent), action: 'code.saved' });
      return saved;
    });
  }

  /** An entrypoint that was named once holds for as long as its file is there. */
  private async findKeptEntrypoint({ id, runtime }: Agent, files: FileTree): Promise<string | undefined> {
    const hasChoice = [...files.keys()].some(
      (path) => path !== ENTRYPOINT[runtime] && SOURCE_FILE[runtime].test(path),
    );
    const last = hasChoice ? await this.database.row(FIND_ENTRYPOINT, { id }) : null;
    return last?.entrypointIsNamed && last.entrypoint && files.has(last.entrypoint)
      ? last.entrypoint
      : undefined;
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
    const { caller, note, readsProject = true } = draft;
    assertNotArchived(draft.agent);
    const request = requestOf(draft);
    // The repeat is looked for second, so that a save never conflicts with its own first sending.
    const conflict = await findConflict(sql, draft.agent, draft);
    const repeat = await findRepeat(sql, request);
    if (repeat) return repeat;
    if (conflict) throw conflict;
    const agent = await adopt(sql, draft.agent);
    if (draft.keepsOtherFiles) await assertBaseIsCurrent(sql, agent);
    const versionId = uuid();
    const detail = { version: agent.lastVersionNo + 1, note: note ?? undefined };
    const change = changeBy(caller, { ...subjectOf(agent), action: 'version.saved', detail });
    const jobs = this.queue.jobsOf(VersionSaved, {
      versionId,
      environment: agent.environment,
      agentId: agent.id,
    });
    return sql
      .row(CREATE_VERSION, { ...draft, ...request, agent, versionId, note, readsProject, change, jobs })
      .catch(explainFullBacklog);
  }
}

interface SaveRequest {
  agentId: string;
  idempotencyKey: string | null;
  requestDigest: string | null;
}

function requestOf({ agent, idempotencyKey, files, entrypoint, bits, intent, note }: Draft): SaveRequest {
  if (!idempotencyKey) return { agentId: agent.id, idempotencyKey: null, requestDigest: null };
  const asked = JSON.stringify([
    canonicalJson(files.index),
    entrypoint.path,
    bits.set.toSorted(),
    intent,
    note,
  ]);
  return { agentId: agent.id, idempotencyKey: sha256(idempotencyKey), requestDigest: sha256(asked) };
}

async function findRepeat(sql: Sql, request: SaveRequest): Promise<Version | null> {
  const version = request.idempotencyKey ? await sql.row(FIND_BY_KEY, request) : null;
  if (!version || version.requestDigest === request.requestDigest) return version;
  throw new DomainError(
    'IDEMPOTENCY_CONFLICT',
    `This key saved v${version.number} with other files or options. Use a new key.`,
    { field: 'idempotencyKey' },
  );
}
