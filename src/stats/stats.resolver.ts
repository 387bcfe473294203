import { Args, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../access/index.js';
import { AgentType, type Agent } from '../agents/index.js';
import { bulky, doc } from '../platform/index.js';
import { VersionType, type Version } from '../versions/index.js';
import { RunPeriod, RunSeriesArgs, RunStats } from './stats.graphql.js';
import { StatsService } from './stats.service.js';

@Resolver(() => VersionType)
export class StatsResolver {
  constructor(private readonly service: StatsService) {}

  @Query(
    () => [RunPeriod],
    bulky('The runs of an environment, agent, version or workflow over time, oldest first. Needs READ.'),
  )
  runSeries(@CurrentCaller() caller: Caller, @Args() args: RunSeriesArgs): Promise<RunPeriod[]> {
    return this.service.series(caller, args);
  }

  @ResolveField(() => RunStats, doc('All of its runs.'))
  stats(@CurrentCaller() caller: Caller, @Parent() version: Version): Promise<RunStats> {
    return this.service.ofVersion(caller, version);
  }

  @ResolveField(
    () => Boolean,
    doc('True when it gets no new runs, and no unfinished run or workflow is bound to it.'),
  )
  drained(@CurrentCaller() caller: Caller, @Parent() version: Version): Promise<boolean> {
    return this.service.isDrained(caller, version);
  }
}

@Resolver(() => AgentType)
export class AgentHealthResolver {
  constructor(private readonly service: StatsService) {}

  @ResolveField(
    () => RunStats,
    doc('Its unfinished runs, and those that ended in this hour and the 23 before it.'),
  )
  health(@CurrentCaller() caller: Caller, @Parent() agent: Agent): Promise<RunStats> {
    return this.service.ofAgent(caller, agent);
  }
}
