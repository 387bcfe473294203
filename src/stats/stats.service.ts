import { Injectable } from '@nestjs/common';
import { authorize, Scope, type Caller } from '../access/index.js';
import { AgentsService, type Agent } from '../agents/index.js';
import { batchById, Database } from '../platform/database/index.js';
import { assertValid } from '../platform/index.js';
import { COUNT_UNFINISHED, READ_VERSIONS_IN_USE } from '../runs/index.js';
import { SEES_CODE, type Version } from '../versions/index.js';
import { summarize, type Counts } from './counts.js';
import type { RunRollup } from './rollup.entity.js';
import { Interval, type Series } from './rollup.store.js';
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
    const agent =
      typeof args.agent === 'string' && (await this.agents.get(caller, { environment, agent: args.agent }));
    const span = args.interval ?? Interval.HOUR;
    const starts = lastPeriods(span, args.last ?? 24);
    const rollups = await (agent
      ? this.rollups.read({ of: 'agent', span }, [agent.id], starts[0])
      : this.rollups.read({ of: 'environment', span }, [`environment:${environment}`], starts[0]));
    const counts = countsBy(rollups, ({ startsAt }) => startsAt.getTime());
    return starts.map((startsAt) => ({ startsAt, ...summarize(counts.get(startsAt.getTime()) ?? []) }));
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
