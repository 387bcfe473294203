import {
  Args,
  ID,
  Int,
  Mutation,
  Parent,
  Query,
  ResolveField,
  Resolver,
  Subscription,
} from '@nestjs/graphql';
import { authorize, CurrentCaller, Disconnected, Scope, type Caller } from '../access/index.js';
import { AgentsService, AgentType, type Agent } from '../agents/index.js';
import type { Page } from '../platform/database/index.js';
import {
  abortable,
  bulky,
  doc,
  JsonScalar,
  maybe,
  PageArgs,
  ResponseRoom,
  Room,
  toPayload,
  yielded,
  type Json,
} from '../platform/index.js';
import { VersionsService, VersionType, type Version } from '../versions/index.js';
import { AttemptsService } from './attempts/attempts.service.js';
import { RepeatsService } from './dispatch/repeats.service.js';
import { RunLogsService, type LogChunk } from './logs/run-logs.service.js';
import type { Run, RunSummary } from './run.entity.js';
import {
  LogChunkType,
  RunCancelInput,
  RunConnection,
  RunDispatchInput,
  RunPayload,
  RunRepeatInput,
  RunsArgs,
  RunType,
} from './run.graphql.js';
import { RunsService } from './runs.service.js';

@Resolver(() => RunType)
export class RunsResolver {
  constructor(
    private readonly service: RunsService,
    private readonly repeats: RepeatsService,
    private readonly logs: RunLogsService,
    private readonly agents: AgentsService,
    private readonly versions: VersionsService,
    private readonly attempts: AttemptsService,
  ) {}

  @Query(() => RunType, maybe('A run by its id.'))
  run(
    @CurrentCaller() caller: Caller,
    @Args('id', { type: () => ID }) id: string,
  ): Promise<RunSummary | null> {
    return this.service.findSummary(caller, id);
  }

  @Query(() => RunConnection, doc("An environment's runs, newest first."))
  runs(@CurrentCaller() caller: Caller, @Args() args: RunsArgs): Promise<Page<RunSummary>> {
    return this.service.list(caller, args);
  }

  @Mutation(() => RunPayload, doc('Starts a run. Needs RUN.'))
  runDispatch(
    @CurrentCaller() caller: Caller,
    @Args('input') input: RunDispatchInput,
    @Disconnected() signal?: AbortSignal,
  ): Promise<RunPayload> {
    return toPayload(async () => ({ run: await this.service.dispatch(caller, input, signal) }));
  }

  @Mutation(() => RunPayload, doc('Ends a run, and every process of it. Needs RUN.'))
  runCancel(@CurrentCaller() caller: Caller, @Args('input') { id }: RunCancelInput): Promise<RunPayload> {
    return toPayload(async () => ({ run: await this.service.cancel(caller, id) }));
  }

  @Mutation(
    () => RunPayload,
    doc(
      'Starts a new run with the same params, on the current version and snapshot. A suspended one is cancelled. Needs RUN.',
    ),
  )
  runRepeat(@CurrentCaller() caller: Caller, @Args('input') { id }: RunRepeatInput): Promise<RunPayload> {
    return toPayload(async () => ({ run: await this.repeats.repeat(caller, id) }));
  }

  @Subscription(() => RunType, yielded('A run as it stands, and again at each change until it has ended.'))
  async runUpdates(
    @CurrentCaller() caller: Caller,
    @Args('id', { type: () => ID }) id: string,
  ): Promise<AsyncIterable<Run>> {
    const run = await this.service.getSummary(caller, id);
    return abortable((signal) => this.service.follow(run, signal));
  }

  @Subscription(
    () => LogChunkType,
    yielded("A run's log, from its start, as it is written. It ends with the run."),
  )
  async runLogs(
    @CurrentCaller() caller: Caller,
    @Args('id', { type: () => ID }) id: string,
    @Args('after', { type: () => Int, nullable: true }) after?: number | null,
  ): Promise<AsyncIterable<LogChunk>> {
    const run = await this.service.getSummary(caller, id);
    return abortable((signal) => this.logs.follow(run, after ?? 0, signal));
  }

  @ResolveField(() => AgentType, maybe('The agent that it runs. Needs READ.'))
  async agent(@CurrentCaller() caller: Caller, @Parent() run: RunSummary): Promise<AgentType | null> {
    authorize(caller, Scope.READ, run.environment);
    return run.agentId === null ? null : this.agents.loadSummary(run.agentId);
  }

  @ResolveField(() => VersionType, maybe('The version that it is bound to. Null on the legacy path.'))
  async version(@Parent() { versionId }: RunSummary): Promise<Version | null> {
    return versionId === null ? null : this.versions.load(versionId);
  }

  @ResolveField(() => JsonScalar, bulky('What the agent got, with defaults filled in.'))
  async params(@Parent() run: RunSummary | Run, @Room() room: ResponseRoom): Promise<Json> {
    return 'params' in run ? run.params : this.service.paramsOf(room, run.id);
  }

  @ResolveField(() => JsonScalar, { ...bulky('Its result.'), nullable: true })
  async output(@Parent() run: RunSummary | Run, @Room() room: ResponseRoom): Promise<Json> {
    return 'output' in run ? run.output : this.service.outputOf(room, run.id);
  }

  @ResolveField(() => String, bulky('stdout and stderr as one text, in the order received.'))
  logText(@Parent() run: RunSummary, @Room() room: ResponseRoom): Promise<string> {
    return this.logs.textIn(room, run);
  }

  @ResolveField(() => String, maybe('Why a queued run waits, if a worker has had to leave it to the others.'))
  waitingFor(@Parent() run: RunSummary): Promise<string | null> {
    return this.attempts.waitingFor(run);
  }

  @ResolveField(
    () => RunType,
    maybe("The run that has its session's turn, while this one is queued behind it."),
  )
  behind(@CurrentCaller() caller: Caller, @Parent() run: RunSummary): Promise<RunSummary | null> {
    return this.service.findAhead(caller, run);
  }
}

@Resolver(() => AgentType)
export class AgentRunsResolver {
  constructor(private readonly service: RunsService) {}

  @ResolveField(() => RunConnection, doc('Newest first.'))
  runs(
    @CurrentCaller() caller: Caller,
    @Parent() { environment, name }: Agent,
    @Args() page: PageArgs,
  ): Promise<Page<RunSummary>> {
    return this.service.list(caller, { first: page.first, after: page.after, environment, agent: name });
  }
}
