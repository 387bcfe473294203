import { Args, ID, Int, Parent, Query, ResolveField, Resolver, Subscription } from '@nestjs/graphql';
import { authorize, CurrentCaller, type Caller } from '../access/index.js';
import { AgentsService, AgentType, type Agent } from '../agents/index.js';
import type { Page } from '../platform/database/index.js';
import {
  abortable,
  bulky,
  doc,
  DomainError,
  InTurn,
  maybe,
  ResponseRoom,
  Room,
  UserError,
  yielded,
  type Fault,
} from '../platform/index.js';
import { toUpload } from '../platform/storage/index.js';
import { BindingsService } from './bindings.service.js';
import { DeployStage } from './deploy-failure.js';
import { RedeployError } from './redeploy-error.js';
import type { Version } from './version.entity.js';
import {
  BuildProgressType,
  ModuleLeftToRuns,
  VersionConnection,
  VersionFile,
  VersionsArgs,
  VersionType,
} from './version.graphql.js';
import { SEES_CODE, VersionsService, type BuildProgress } from './versions.service.js';

@Resolver(() => VersionType)
export class VersionsResolver {
  constructor(
    private readonly service: VersionsService,
    private readonly agents: AgentsService,
  ) {}

  @Query(() => VersionType, maybe('A version by its id.'))
  version(
    @CurrentCaller() caller: Caller,
    @Args('id', { type: () => ID }) id: string,
  ): Promise<Version | null> {
    return this.service.find(caller, id);
  }

  @Subscription(() => BuildProgressType, yielded("A version's build, from its start to its end."))
  async buildProgress(
    @CurrentCaller() caller: Caller,
    @Args('versionId', { type: () => ID }) id: string,
  ): Promise<AsyncIterable<BuildProgress>> {
    const version = await this.service.find(caller, id);
    if (!version) throw new DomainError('VERSION_NOT_FOUND', 'There is no version with this id.');
    return abortable((signal) => this.service.follow(caller, version, signal));
  }

  @ResolveField(() => AgentType, doc('The agent that it is a version of.'))
  agent(@CurrentCaller() caller: Caller, @Parent() version: Version): Promise<AgentType | null> {
    authorize(caller, SEES_CODE, version.environment);
    return this.agents.loadSummary(version.agentId);
  }

  @ResolveField(() => VersionType, maybe('The version that was serving when it was saved.'))
  predecessor(@Parent() version: Version): Promise<Version | null> {
    return this.service.loadPredecessor(version);
  }

  @ResolveField(() => Boolean, doc('Whether its deploy asked for no rehearsal.'))
  skipsRehearsal(@Parent() { intent }: Version): boolean {
    return intent.rehearse === false;
  }

  @ResolveField(() => Boolean, doc('Whether it is BUILDING, and no worker has had a free slot for it yet.'))
  waitsForSlot(@Parent() version: Version): Promise<boolean> {
    return this.service.waitsForSlot(version);
  }

  @ResolveField(
    () => [UserError],
    doc('Why it failed, or why its rehearsal kept it from going live. Otherwise empty.'),
  )
  errors(@Parent() { failure }: Version): readonly Fault[] {
    return failure ? new RedeployError(failure).faults : [];
  }

  @ResolveField(() => [UserError], doc('What its build let pass, but may fail a run or surprise its author.'))
  warnings(@CurrentCaller() caller: Caller, @Parent() version: Version): readonly Fault[] {
    authorize(caller, SEES_CODE, version.environment);
    return version.warnings ?? [];
  }

  @ResolveField(
    () => [ModuleLeftToRuns],
    doc('The modules that slow its warm runs down, as far as runs have shown.'),
  )
  leftToRuns(@CurrentCaller() caller: Caller, @Parent() version: Version): ModuleLeftToRuns[] {
    authorize(caller, SEES_CODE, version.environment);
    return Object.entries(version.leftToRuns ?? {}).map(([module, reason]) => ({ module, reason }));
  }

  @ResolveField(() => String, bulky('What its build printed.'))
  async buildLog(
    @CurrentCaller() caller: Caller,
    @Parent() version: Version,
    @Room() room: ResponseRoom,
  ): Promise<string> {
    authorize(caller, SEES_CODE, version.environment);
    return (await this.service.buildLogOf(room, version.id)) ?? '';
  }

  @ResolveField(() => [VersionFile], bulky('Its files, by path.'))
  @InTurn()
  async files(@CurrentCaller() caller: Caller, @Parent() version: Version): Promise<VersionFile[]> {
    return [...(await this.service.files(caller, version))].map(([path, content]) => ({
      ...toUpload(path, content),
      executable: version.executables.includes(path),
    }));
  }
}

@Resolver(() => AgentType)
export class AgentVersionsResolver {
  constructor(
    private readonly service: VersionsService,
    private readonly bindings: BindingsService,
  ) {}

  @ResolveField(() => VersionType, maybe('The version that is serving.'))
  async activeVersion(@Parent() { activeVersionId }: Agent): Promise<Version | null> {
    return activeVersionId === null ? null : this.service.load(activeVersionId);
  }

  @ResolveField(() => VersionType, maybe('The version that was saved last, whatever became of it.'))
  latestVersion(@Parent() agent: Agent): Promise<Version | null> {
    return this.service.loadLatest(agent.id);
  }

  @ResolveField(
    () => VersionType,
    maybe(
      'The newest that is active, on trial, staged or building. A change names it as its expectedVersion.',
    ),
  )
  headVersion(@Parent() agent: Agent): Promise<Version | null> {
    return this.service.loadHead(agent.id);
  }

  @ResolveField(() => VersionType, maybe('The version that a save with this key made, if one has.'))
  savedVersion(@Parent() agent: Agent, @Args('idempotencyKey') key: string): Promise<Version | null> {
    return this.service.findSavedWith(agent, key);
  }

  @ResolveField(
    () => Boolean,
    doc('Whether it serves more than one file, and so cannot run while the flag is off.'),
  )
  needsVersioning(@Parent() agent: Agent): Promise<boolean> {
    return this.bindings.needsVersioning(agent);
  }

  @ResolveField(() => VersionType, maybe('One of its versions.'))
  version(
    @Parent() agent: Agent,
    @Args('number', { type: () => Int }) number: number,
  ): Promise<Version | null> {
    return this.service.findOf(agent, number);
  }

  @ResolveField(() => VersionConnection, doc('Newest first.'))
  versions(
    @CurrentCaller() caller: Caller,
    @Parent() agent: Agent,
    @Args() page: VersionsArgs,
  ): Promise<Page<Version>> {
    return this.service.list(caller, agent, page);
  }
}

@Resolver(() => UserError)
export class UserErrorStageResolver {
  @ResolveField(() => DeployStage, maybe('The step of the deploy that refused.'))
  stage(@Parent() fault: Fault & { stage?: DeployStage }): DeployStage | undefined {
    return fault.stage;
  }
}
