import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { validate as isUuid, v7 as uuid } from 'uuid';
import { authorize, recordChange, Scope, type Caller } from '../access/index.js';
import { AgentsService, subjectOf, type Agent } from '../agents/index.js';
import { Database, Signals } from '../platform/database/index.js';
import { assertValid, DomainError } from '../platform/index.js';
import { causesOfWaiting, heldAmong, Queue } from '../platform/queue/index.js';
import { RunRow, RunsService, RunStatus, setPinned, type Run } from '../runs/index.js';
import {
  DeployStage,
  SEES_CODE,
  VersionsService,
  type DeployFailure,
  type Version,
} from '../versions/index.js';
import { chooseLatest, chooseUsual, lockPinned, MAX_PINNED } from './choice.store.js';
import {
  Rehearsal,
  RehearsalCase,
  rehearsalSignal,
  Verdict,
  type CaseSummary,
  type Details,
} from './rehearsal.entity.js';
import { AgentRehearseInput, MAX_RUNS } from './rehearsal.graphql.js';
import { RehearsalRecords } from './rehearsal-records.js';
import { RehearsalAsked } from './rehearsal.job.js';

const DEFAULT_COUNT = 20;
const PLAYABLE = [RunStatus.SUCCEEDED, RunStatus.FAILED];

/** Starts and reads rehearsals. Verdicts are for whoever sees the code, and all else takes READ. */
@Injectable()
export class RehearsalsService {
  constructor(
    private readonly database: Database,
    private readonly signals: Signals,
    private readonly queue: Queue,
    private readonly agents: AgentsService,
    private readonly versions: VersionsService,
    private readonly runs: RunsService,
    private readonly records: RehearsalRecords,
  ) {}

  async waitingFor({ id, finishedAt }: Rehearsal): Promise<string | null> {
    if (finishedAt || (await heldAmong(this.database, 'id', [id])).length > 0) return null;
    return (await causesOfWaiting(this.database, 'id', [id]))[0]?.cause ?? null;
  }

  /** `signal` ends only the waiting. */
  async rehearse(caller: Caller, input: AgentRehearseInput, signal?: AbortSignal): Promise<Rehearsal> {
    const agent = await this.agents.get(caller, input, Scope.DEPLOY);
    const maxCostUsd = input.liveModels?.maxCostUsd ?? null;
    if (maxCostUsd !== null) for (const scope of [Scope.READ, Scope.RUN]) authorize(caller, scope);
    assertValid(AgentRehearseInput, input);
    if (maxCostUsd !== null && !(maxCostUsd > 0))
      throw new DomainError('INVALID_INPUT', 'maxCostUsd must be above 0.', { field: 'liveModels' });
    const { id: versionId, number } = await this.versions.getBuilt(agent, input.versionNumber);
    const [id, runIds] = [uuid(), await this.choose(caller, agent, input)];
    await this.database.transaction(async (tx) => {
      await tx.repository(Rehearsal).insert({ id, versionId, runIds, maxCostUsd, createdBy: caller.actor });
      const detail = { version: number, maxCostUsd: maxCostUsd ?? undefined };
      await recordChange(tx, caller, { ...subjectOf(agent), action: 'version.rehearsed', detail });
      await this.queue.publish(tx, RehearsalAsked, { id, versionId });
    });
    const read = async (): Promise<Rehearsal | null> => {
      const rehearsal = await this.database.repository(Rehearsal).findOneByOrFail({ id });
      return rehearsal.finishedAt || input.wait === false ? rehearsal : null;
    };
    return this.signals.until(rehearsalSignal(id), read, signal);
  }

  /** The one with this id, or else the latest. */
  async findOf(caller: Caller, version: Version, id?: string | null): Promise<Rehearsal | null> {
    authorize(caller, SEES_CODE, version.environment);
    if (typeof id !== 'string') return this.records.latestOf(version.id);
    return isUuid(id) ? this.database.repository(Rehearsal).findOneBy({ versionId: version.id, id }) : null;
  }

  /** For a rehearsal that the caller has already been allowed to see. */
  casesOf({ id }: Pick<Rehearsal, 'id'>): Promise<CaseSummary[]> {
    return this.records.casesOf(id);
  }

  /** Null without READ. Even the run's id is held back, since a key with RUN could read the run by it. */
  async detailsOf(
    caller: Caller,
    { rehearsalId, runId }: CaseSummary,
  ): Promise<(Details & { runId: string }) | null> {
    if (!caller.scopes.includes(Scope.READ)) return null;
    const found = await this.database.repository(RehearsalCase).findOneBy({ rehearsalId, runId });
    return found && { ...found.details, runId };
  }

  /** Adds the run and the traceback to a rehearsal's refusal, for a caller who may read them. */
  async explain(caller: Caller, version: Version, failure: DeployFailure): Promise<DeployFailure> {
    if (failure.stage !== DeployStage.REHEARSAL) return failure;
    const rehearsal = await this.database
      .repository(Rehearsal)
      .findOne({ where: { versionId: version.id, atDeploy: true }, order: { id: 'DESC' } });
    const crash =
      rehearsal && (await this.casesOf(rehearsal)).find(({ verdict }) => verdict === Verdict.CRASHED);
    const details = crash && (await this.detailsOf(caller, crash));
    if (!details) return failure;
    const evidence =
      `On run ${details.runId}: ${details.rehearsed?.error?.message}\n${details.log}`.trimEnd();
    return {
      ...failure,
      faults: failure.faults.map((each) => ({ ...each, message: `${each.message}\n${evidence}` })),
    };
  }

  async setPinned(caller: Caller, id: string, pinned: boolean): Promise<Run> {
    authorize(caller, Scope.DEPLOY);
    const run = await this.runs.get(caller, id, Scope.READ);
    const agent = run.agentId && (await this.agents.load(run.agentId));
    if (!agent || run.local || !PLAYABLE.includes(run.status)) throw notPlayable(id, 'id');
    await this.database.transaction(async (tx) => {
      const already = await lockPinned(tx, agent.id);
      if (already.includes(run.id) === pinned) return;
      if (pinned && already.length >= MAX_PINNED)
        throw new DomainError(
          'LIMIT_EXCEEDED',
          `An agent can have ${MAX_PINNED} pinned runs. Unpin one first.`,
        );
      if (!(await setPinned(tx, run.id, pinned))) throw notPlayable(id, 'id');
      const action = pinned ? 'run.pinned' : 'run.unpinned';
      await recordChange(tx, caller, { ...subjectOf(agent), action, detail: { runId: run.id } });
    });
    return { ...run, pinned };
  }

  async pinnedRunsOf(caller: Caller, agent: Pick<Agent, 'id' | 'environment'>): Promise<Run[]> {
    authorize(caller, Scope.READ, agent.environment);
    const ids = await this.records.pinsOf(agent.id);
    return (await Promise.all(ids.map((id) => this.runs.load(id)))).filter((run) => run !== null);
  }

  /** Choosing among runs tells of them, so that takes READ. */
  private async choose(caller: Caller, agent: Agent, input: AgentRehearseInput): Promise<string[]> {
    const { runIds, count, since, status } = input;
    const isFiltered = [count, since, status].some((each) => (each ?? null) !== null);
    if (!runIds && !isFiltered) return chooseUsual(this.database, agent.id);
    authorize(caller, Scope.READ);
    if (status && !PLAYABLE.includes(status))
      throw new DomainError('INVALID_INPUT', 'Only runs that succeeded or failed can be played.', {
        field: 'status',
      });
    if (!runIds)
      return chooseLatest(this.database, agent.id, {
        count: count ?? (since ? MAX_RUNS : DEFAULT_COUNT),
        since,
        status,
      });
    if (isFiltered)
      throw new DomainError('INVALID_INPUT', 'Name runs, or choose them by count, age and status.', {
        field: 'runIds',
      });
    const ids = [...new Set(runIds.map((id) => id.toLowerCase()))];
    const found = await this.database.repository(RunRow).find({
      select: { id: true },
      where: { id: In(ids.filter(isUuid)), agentId: agent.id, status: In(PLAYABLE), local: false },
    });
    const missing = ids.find((id) => !found.some((run) => run.id === id));
    if (missing !== undefined) throw notPlayable(missing, 'runIds');
    return ids;
  }
}

const notPlayable = (id: string, field: string): DomainError =>
  new DomainError(
    'RUN_NOT_REHEARSABLE',
    `${id.slice(0, 40)} is no run of the agent that has succeeded or failed, or it was local.`,
    { field },
  );
