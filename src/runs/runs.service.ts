import { Injectable } from '@nestjs/common';
import { IsNull, LessThan, Repository } from 'typeorm';
import { validate as isUuid } from 'uuid';
import {
  authorize,
  authorizeTarget,
  canSee,
  isOwnRun,
  Scope,
  sessionFor,
  type Caller,
} from '../access/index.js';
import {
  batchById,
  Database,
  InjectRepository,
  largeColumn,
  readPage,
  Signals,
  type Page,
} from '../platform/database/index.js';
import { assertValid, DomainError, type Json } from '../platform/index.js';
import { Endings } from './attempts/endings.js';
import { DispatchService } from './dispatch/dispatch.service.js';
import { FIND_HELD_UP, FIND_UNDER_WAY } from './dispatch/session.store.js';
import {
  AS_SUMMARY,
  restSignal,
  RunRow,
  runSignal,
  RunStatus,
  type Run,
  type RunSummary,
} from './run.entity.js';
import { RunsArgs, type RunDispatchInput } from './run.graphql.js';
import { FIND_AT_REST, FIND_OWNER, READ_RUNS, READ_SUMMARIES } from './run.store.js';
import { allOf, dispatchedBetween, idsMatching } from './search/conditions.js';

/** A key that starts or approves runs can follow one by its id. Listing them takes READ. */
export const SEES_RUN = [Scope.READ, Scope.RUN, Scope.APPROVE];
const CANCEL_PATIENCE_MS = 5000;
const LINE_CHECK_MS = 1000;

@Injectable()
export class RunsService {
  /** For following a link from a record that the caller has already been allowed to see. */
  readonly load = batchById((ids) => this.database.rows(READ_RUNS, { ids }));

  /** The same, without the params and the output. */
  readonly loadSummary = batchById((ids) => this.database.rows(READ_SUMMARIES, { ids }));

  readonly paramsOf = largeColumn<Json>(this.database, 'pawl.agent_runs', 'params');
  readonly outputOf = largeColumn<Json>(this.database, 'pawl.agent_runs', 'output');

  constructor(
    @InjectRepository(RunRow) private readonly runs: Repository<RunSummary>,
    private readonly database: Database,
    private readonly signals: Signals,
    private readonly dispatcher: DispatchService,
    private readonly endings: Endings,
  ) {}

  /** With `wait`, it answers once the run has ended or is held up. `signal` ends only the waiting. */
  async dispatch(caller: Caller, input: RunDispatchInput, signal?: AbortSignal): Promise<Run> {
    authorizeTarget(caller, input);
    const run = await this.dispatcher.dispatch(caller, {
      ...input,
      session: sessionFor(caller, input.session),
    });
    return input.wait ? this.whenHeldUp(run, signal) : run;
  }

  find(caller: Caller, id: string, scope: Scope | Scope[] = SEES_RUN): Promise<Run | null> {
    return findFor(caller, id, scope, this.load);
  }

  async get(caller: Caller, id: string, scope: Scope | Scope[] = SEES_RUN): Promise<Run> {
    return (await this.find(caller, id, scope)) ?? throwNotFound();
  }

  /** Leaves out the params and the output, which may be megabytes. */
  findSummary(caller: Caller, id: string, scope: Scope | Scope[] = SEES_RUN): Promise<RunSummary | null> {
    return findFor(caller, id, scope, this.loadSummary);
  }

  async getSummary(caller: Caller, id: string, scope: Scope | Scope[] = SEES_RUN): Promise<RunSummary> {
    return (await this.findSummary(caller, id, scope)) ?? throwNotFound();
  }

  /** Whoever stood behind the trigger that started it, or the run at the top of its family. */
  async sponsorsOf({ id, lineage }: RunSummary): Promise<string[]> {
    const rows = this.database.repository(RunRow);
    const root = await rows.findOne({
      select: { id: true, sponsors: true },
      where: { id: lineage[0] ?? id },
    });
    return root?.sponsors ?? [];
  }

  /** Newest first. */
  async list(caller: Caller, filter: RunsArgs = {}): Promise<Page<RunSummary>> {
    const environment = authorize(caller, Scope.READ, filter.environment);
    assertValid(RunsArgs, filter);
    const { agent, versionNumber, session, workflow, status, parentId, search } = filter;
    const byVersion = typeof versionNumber === 'number';
    const bySession = typeof session === 'string';
    if ((byVersion || bySession) && !agent)
      throw new DomainError(
        'INVALID_INPUT',
        `Name the agent whose ${byVersion ? 'version' : 'session'} this is.`,
        { field: 'agent' },
      );
    return readPage(filter, { of: ({ id }) => id, accepts: isUuid }, async (after, limit) => {
      // As a subquery the id would be hidden from the planner, which then reads every run to find a quiet agent's.
      const owner = agent && (await this.database.row(FIND_OWNER, { environment, agent, versionNumber }))?.id;
      if ((agent && !owner) || (typeof parentId === 'string' && !isUuid(parentId))) return [];
      const { id: timely, createdAt } = dispatchedBetween(filter.since, filter.until);
      const matching = search?.trim() ? await idsMatching(this.database, search) : null;
      const id = allOf(after ? LessThan(after) : null, timely, matching);
      const where = {
        environment,
        ...(owner && (byVersion ? { versionId: owner } : { agentId: owner })),
        ...(bySession && { session }),
        ...(status && { status }),
        ...(typeof workflow === 'string' && { workflow, parentId: IsNull() }),
        ...(parentId && { parentId }),
        ...(id && { id }),
        ...(createdAt && { createdAt }),
      };
      return this.runs.find({ select: AS_SUMMARY, where, order: { id: 'DESC' }, take: limit });
    });
  }

  /** The run that has the turn in this one's session, while this one is queued behind it. */
  async findAhead(
    caller: Caller,
    { agentId, session, waitsForSession, finishedAt }: RunSummary,
  ): Promise<RunSummary | null> {
    if (!waitsForSession || finishedAt) return null;
    const ahead = await this.database.row(FIND_UNDER_WAY, { agentId, session });
    return ahead && this.findSummary(caller, ahead.id);
  }

  /** Answers once the run has ended or is suspended. */
  async wait(caller: Caller, id: string, signal?: AbortSignal): Promise<Run> {
    return this.whenAtRest(await this.getSummary(caller, id), signal);
  }

  /** Gives the run as it stands, and again at each change until it has ended. */
  async *follow({ id }: RunSummary, signal?: AbortSignal): AsyncGenerator<Run> {
    for await (const _ of this.signals.changes([runSignal(id)], signal)) {
      const run = await this.load(id);
      if (run) yield run;
      if (!run || run.finishedAt) return;
    }
  }

  async cancel(caller: Caller, id: string): Promise<Run> {
    const run = await this.getSummary(caller, id, Scope.RUN);
    if (run.finishedAt && run.status !== RunStatus.CANCELLED) {
      throw new DomainError('RUN_ENDED', `This run has already ended, as ${run.status}.`, { field: 'id' });
    }
    await this.endings.cancel(run);
    // If its worker is gone, the run ends when another one takes it over.
    return this.whenAtRest(run, AbortSignal.timeout(CANCEL_PATIENCE_MS)).catch(() => this.get(caller, id));
  }

  /** A run is held up while it is suspended, and also while the turn ahead of it in its session is. */
  private async whenHeldUp(run: Run, signal?: AbortSignal): Promise<Run> {
    if (!run.waitsForSession) return this.whenAtRest(run, signal);
    // The turn ahead keeps changing, so no one signal tells of it.
    const checks = setInterval(() => this.signals.wake(restSignal(run.id)), LINE_CHECK_MS);
    const read = (): Promise<Run | null> => this.database.row(FIND_HELD_UP, run);
    return this.signals.until(restSignal(run.id), read, signal).finally(() => clearInterval(checks));
  }

  private whenAtRest({ id }: RunSummary, signal?: AbortSignal): Promise<Run> {
    return this.signals.until(restSignal(id), () => this.database.row(FIND_AT_REST, { id }), signal);
  }
}

async function findFor<Found extends RunSummary>(
  caller: Caller,
  id: string,
  scope: Scope | Scope[],
  load: (id: string) => Promise<Found | null>,
): Promise<Found | null> {
  authorize(caller, scope);
  const run = isUuid(id) ? await load(id.toLowerCase()) : null;
  return run && canSee(caller, run.environment) && isOwnRun(caller, run) ? run : null;
}

function throwNotFound(): never {
  throw new DomainError('RUN_NOT_FOUND', 'There is no run with this id.', { field: 'id' });
}
