import { Injectable } from '@nestjs/common';
import { authorize, Scope, type Caller } from '../access/index.js';
import { AgentsService, type Agent } from '../agents/index.js';
import { batchById, Database } from '../platform/database/index.js';
import { assertValid, DomainError } from '../platform/index.js';
import { COUNT_UNFINISHED, FIND_OWNER, READ_VERSIONS_IN_USE } from '../runs/index.js';
import { SEES_CODE, type Version } from '../versions/index.js';
import { summarize, type Counts } from './counts.js';
import type { RunRollup } from './rollup.entity.js';
import { Interval, type Series, type Subject } from './rollup.store.js';
import { RollupsService } from './rollups.service.js';
import { RunSeriesArgs, type RunPeriod, type RunStats } from './stats.graphql.js';

const LENGTH_MS: Record<Interval, number> = { MINUTE: 60_000, HOUR: 3_600_000, DAY: 86_400_000 };
const IDLE = { queued: 0, running: 0, suspended: 0 };

/** Figures on runs. What they cost to read does not grow with the number of runs that have ended. */
@Injectable()
export class StatsService {
  private readonly loadOfVersion = batchById((ids) => this.read({ of: 'version', span: 'ALL' }, ids));

  private readonly loadOfAgent = batchById((ids) =>
    this.read({ of: 'agent', span: Interval.HOUR }, ids, lastPeriods(Interval.HOUR, 24)[0]),
  );

  private readonly loadIfInUse = batchById((ids) => this.database.rows(READ_VERSIONS_IN_USE, { ids }));

  constructor(
    private readonly database: Database,
    private readonly agents: AgentsService,
    private readonly rollups: RollupsService,
  ) {}

  async ofVersion(caller: Caller, version: Version): Promise<RunStats> {
    authorize(caller, SEES_CODE, version.environment);
    return (await this.loadOfVersion(version.id)) ?? { ...IDLE, ...summarize([]) };
  }

  /** Its ended runs are those of this hour and the 23 before it. */
  async ofAgent(caller: Caller, agent: Agent): Promise<RunStats> {
    authorize(caller, SEES_CODE, agent.environment);
    return (await this.loadOfAgent(agent.id)) ?? { ...IDLE, ...summarize([]) };
  }

  async isDrained(caller: Caller, version: Version): Promise<boolean> {
    authorize(caller, SEES_CODE, version.environment);
    return (await this.loadIfInUse(version.id)) === null;
  }

  /** Oldest first, with no gap. */
  async series(caller: Caller, args: RunSeriesArgs = {}): Promise<RunPeriod[]> {
    const environment = authorize(caller, Scope.READ, args.environment);
    assertValid(RunSeriesArgs, args);
    const [of, subject] = await this.subjectOf(caller, environment, args);
    const span = args.interval ?? Interval.HOUR;
    const starts = lastPeriods(span, args.last ?? 24);
    const rollups = subject === null ? [] : await this.rollups.read({ of, span }, [subject], starts[0]);
    const counts = countsBy(rollups, ({ startsAt }) => startsAt.getTime());
    return starts.map((startsAt) => ({ startsAt, ...summarize(counts.get(startsAt.getTime()) ?? []) }));
  }

  /** A version that does not exist has no id, and no runs. */
  private async subjectOf(
    caller: Caller,
    environment: string,
    { agent, versionNumber, workflow }: RunSeriesArgs,
  ): Promise<[Subject, id: string | null]> {
    const byVersion = typeof versionNumber === 'number';
    if (typeof agent !== 'string') {
      if (byVersion)
        throw new DomainError('INVALID_INPUT', 'Name the agent whose version this is.', { field: 'agent' });
      if (typeof workflow === 'string') return ['workflow', `workflow:${environment}:${workflow}`];
      return ['environment', `environment:${environment}`];
    }
    if (typeof workflow === 'string')
      throw new DomainError('INVALID_INPUT', 'Name an agent or a workflow, and not both.', {
        field: 'agent',
      });
    const { id } = await this.agents.get(caller, { environment, agent });
    if (!byVersion) return ['agent', id];
    return ['version', (await this.database.one(FIND_OWNER, { environment, agent, versionNumber })).id];
  }

  private async read(series: Series, ids: string[], since?: Date): Promise<(RunStats & { id: string })[]> {
    const [rollups, unfinished] = await Promise.all([
      this.rollups.read(series, ids, since),
      this.database.rows(COUNT_UNFINISHED[series.of === 'agent' ? 'agent' : 'version'], { ids }),
    ]);
    const counts = countsBy(rollups, ({ subject }) => subject);
    const live = new Map(unfinished.map((row) => [row.id, row]));
    return ids.map((id) => ({ id, ...IDLE, ...live.get(id), ...summarize(counts.get(id) ?? []) }));
  }
}

function lastPeriods(interval: Interval, count: number): Date[] {
  const current = Math.floor(Date.now() / LENGTH_MS[interval]);
  return Array.from(
    { length: count },
    (_, index) => new Date((current - count + 1 + index) * LENGTH_MS[interval]),
  );
}

function countsBy<Key>(rollups: RunRollup[], keyOf: (rollup: RunRollup) => Key): Map<Key, Counts[]> {
  const groups = new Map<Key, Counts[]>();
  for (const rollup of rollups)
    groups.set(keyOf(rollup), [...(groups.get(keyOf(rollup)) ?? []), rollup.counts]);
  return groups;
}
