import { Injectable } from '@nestjs/common';
import { In, Repository } from 'typeorm';
import { validate as isUuid } from 'uuid';
import { authorize, canSee, Scope, type Caller } from '../access/index.js';
import { AgentsService, type Agent, type AgentRef } from '../agents/index.js';
import {
  batchBy,
  batchById,
  Database,
  InjectRepository,
  isCounter,
  largeColumn,
  readPage,
  Signals,
  type Page,
  type PageRequest,
} from '../platform/database/index.js';
import { DomainError, sha256 } from '../platform/index.js';
import { heldAmong } from '../platform/queue/index.js';
import type { FileTree } from '../platform/storage/index.js';
import { readFiles } from './file-content.store.js';
import { VersionRow, versionSignal, type Version } from './version.entity.js';
import {
  FIND_BY_KEY,
  FIND_BY_NUMBER,
  READ_BY_NUMBERS,
  READ_LATEST_CANARIES,
  FIND_PREVIOUS,
  GET_VERSION,
  READ_HEADS,
  READ_LAST_BUILT,
  READ_LATEST,
  READ_PAGE,
  READ_VERSIONS,
} from './version.store.js';

/** Whoever deploys an agent has to see its code and its builds. */
export const SEES_CODE = [Scope.READ, Scope.DEPLOY];

export interface BuildProgress {
  version: Version;
  /** What the build printed since the last report. */
  log: string;
}

/** Reads versions. */
@Injectable()
export class VersionsService {
  /** For following a link from a record that the caller has already been allowed to see. */
  readonly load = batchById((ids) => this.database.rows(READ_VERSIONS, { ids }));

  /** The newest version of an agent that the caller has already been allowed to see. */
  readonly loadLatest = batchBy<Version>(
    ({ agentId }) => agentId,
    (agentIds) => this.database.rows(READ_LATEST, { agentIds }),
  );

  /** Likewise its newest version that is live or on its way, from which an edit begins. */
  readonly loadHead = batchBy<Version>(
    ({ agentId }) => agentId,
    (agentIds) => this.database.rows(READ_HEADS, { agentIds }),
  );

  readonly loadLatestCanary = batchBy<Version>(
    ({ agentId }) => agentId,
    (agentIds) => this.database.rows(READ_LATEST_CANARIES, { agentIds }),
  );

  readonly buildLogOf = largeColumn<string>(this.database, 'pawl.agent_versions', 'build_log');

  private readonly loadLog = batchById((ids) =>
    this.versions.find({ select: { id: true, buildLog: true }, where: { id: In(ids) } }),
  );

  private readonly loadByNumber = batchBy<Version>(
    ({ agentId, number }) => `${agentId} ${number}`,
    (keys) => this.database.rows(READ_BY_NUMBERS, { keys }),
  );

  private readonly loadIfHeld = batchById((ids) => heldAmong(this.database, 'versionId', ids));

  constructor(
    private readonly database: Database,
    private readonly signals: Signals,
    private readonly agents: AgentsService,
    @InjectRepository(VersionRow) private readonly versions: Repository<VersionRow>,
  ) {}

  async find(caller: Caller, id: string): Promise<Version | null> {
    authorize(caller, SEES_CODE);
    const version = isUuid(id) ? await this.load(id.toLowerCase()) : null;
    return version && canSee(caller, version.environment) ? version : null;
  }

  async get(caller: Caller, ref: AgentRef, number: number): Promise<Version> {
    return this.getOf(await this.agents.get(caller, ref, SEES_CODE), number);
  }

  /** For work that has no caller. A version is removed only with its agent, once no work needs that. */
  getById(id: string): Promise<Version> {
    return this.database.one(GET_VERSION, { id });
  }

  /** For an agent that the caller has already been checked for. */
  findOf(agent: Pick<Agent, 'id'>, number: number): Promise<Version | null> {
    return this.database.row(FIND_BY_NUMBER, { agentId: agent.id, number });
  }

  /** The version that a save with this key made. */
  findSavedWith(agent: Pick<Agent, 'id'>, key: string): Promise<Version | null> {
    return this.database.row(FIND_BY_KEY, { agentId: agent.id, idempotencyKey: sha256(key) });
  }

  async loadPredecessor({ agentId, predecessorNo }: Version): Promise<Version | null> {
    return predecessorNo === null ? null : this.loadByNumber(`${agentId} ${predecessorNo}`);
  }

  async getOf(agent: Agent, number: number): Promise<Version> {
    const version = await this.findOf(agent, number);
    if (version) return version;
    const newest = agent.lastVersionNo > 0 ? `Its newest is v${agent.lastVersionNo}.` : 'It has no versions.';
    throw new DomainError('VERSION_NOT_FOUND', `"${agent.name}" has no v${number}. ${newest}`, {
      field: 'versionNumber',
    });
  }

  /** A version that can run. `refusal` is the code for one that cannot. */
  async getBuilt(agent: Agent, number: number, refusal = 'VERSION_NOT_BUILT'): Promise<Version> {
    const version = await this.getOf(agent, number);
    if (version.state === 'BUILT') return version;
    const built = await this.database.rows(READ_LAST_BUILT, { agentId: agent.id });
    const usable = built.map((each) => `v${each.number}`).join(', ');
    const advice = usable ? `Pick one of: ${usable}.` : 'No version of this agent has.';
    throw new DomainError(refusal, `v${number} has not built. ${advice}`, { field: 'versionNumber' });
  }

  /** The version that served before the active one. */
  async getPrevious({ id, name }: Agent): Promise<Version> {
    const version = await this.database.row(FIND_PREVIOUS, { agentId: id });
    if (version) return version;
    const message = `No older version of "${name}" has served. Name one of those that this lists: pawl versions ${name}`;
    throw new DomainError('ROLLBACK_REJECTED', message, { field: 'versionNumber' });
  }

  async waitsForSlot({ id, state }: Version): Promise<boolean> {
    return state === 'BUILDING' && !(await this.loadIfHeld(id));
  }

  /** Newest first. */
  async list(
    caller: Caller,
    agent: Pick<Agent, 'id' | 'environment'>,
    page: PageRequest & { pending?: boolean | null } = {},
  ): Promise<Page<Version>> {
    const environment = authorize(caller, SEES_CODE, agent.environment);
    return readPage(page, { of: ({ number }) => `${number}`, accepts: isCounter }, (after, limit) =>
      this.database.rows(READ_PAGE, {
        agentId: agent.id,
        environment,
        pending: page.pending ?? false,
        after,
        limit,
      }),
    );
  }

  /** With `exceptAsIn`, only the files that this other version lacks or has otherwise. */
  async files(caller: Caller, version: Version, exceptAsIn?: Version): Promise<FileTree> {
    authorize(caller, SEES_CODE, version.environment);
    return readFiles(this.database, version.id, exceptAsIn?.id);
  }

  async buildLog(caller: Caller, version: Version): Promise<string> {
    authorize(caller, SEES_CODE, version.environment);
    return (await this.loadLog(version.id))?.buildLog ?? '';
  }

  /** Only observes: the build goes on if the caller leaves. */
  whenBuilt({ id }: Version, signal?: AbortSignal): Promise<Version> {
    const read = async (): Promise<Version | null> => {
      const version = await this.getById(id);
      return version.state === 'BUILDING' ? null : version;
    };
    return this.signals.until(versionSignal(id), read, signal);
  }

  /** Reports the build from its start to its end. */
  async *follow(caller: Caller, { id }: Version, signal?: AbortSignal): AsyncGenerator<BuildProgress> {
    let seen = 0;
    for await (const _ of this.signals.changes([versionSignal(id)], signal)) {
      // The state is read first, so the log of a version that has ended is whole.
      const version = await this.getById(id);
      const log = await this.buildLog(caller, version);
      yield { version, log: log.slice(seen) };
      if (version.state !== 'BUILDING') return;
      seen = log.length;
    }
  }
}
