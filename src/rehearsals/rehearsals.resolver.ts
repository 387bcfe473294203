import { Args, ID, Int, Mutation, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { CurrentCaller, Disconnected, type Caller } from '../access/index.js';
import { AgentType, type Agent } from '../agents/index.js';
import { bulky, doc, InTurn, maybe, toPayload } from '../platform/index.js';
import { RunPayload, RunType, type Run } from '../runs/index.js';
import { VersionsService, VersionType, type Version } from '../versions/index.js';
import { Verdict, type CaseSummary, type Rehearsal } from './rehearsal.entity.js';
import {
  AgentRehearseInput,
  CaseType,
  DetailsType,
  RehearsalPayload,
  RehearsalType,
  RunPinInput,
} from './rehearsal.graphql.js';
import { RehearsalsService } from './rehearsals.service.js';
import { gravestOf } from './verdict.js';

@Resolver(() => RehearsalType)
export class RehearsalsResolver {
  constructor(
    private readonly service: RehearsalsService,
    private readonly versions: VersionsService,
  ) {}

  @Mutation(
    () => RehearsalPayload,
    doc('Plays recorded runs on a built version. No tool is called. Needs DEPLOY.'),
  )
  agentRehearse(
    @CurrentCaller() caller: Caller,
    @Args('input') input: AgentRehearseInput,
    @Disconnected() signal?: AbortSignal,
  ): Promise<RehearsalPayload> {
    return toPayload(async () => ({ rehearsal: await this.service.rehearse(caller, input, signal) }));
  }

  @Mutation(
    () => RunPayload,
    doc('Has every deploy rehearse a run, and retention keep it. Needs DEPLOY and READ.'),
  )
  runPin(@CurrentCaller() caller: Caller, @Args('input') { id, pinned }: RunPinInput): Promise<RunPayload> {
    return toPayload(async () => ({ run: await this.service.setPinned(caller, id, pinned ?? true) }));
  }

  @ResolveField(() => VersionType, doc('The version that plays the runs.'))
  version(@Parent() { versionId }: Rehearsal): Promise<Version> {
    return this.versions.getById(versionId);
  }

  @ResolveField(
    () => Int,
    doc('How many runs were chosen. It has a case for each that has been played, and is still kept.'),
  )
  runCount(@Parent() { runIds }: Rehearsal): number {
    return runIds.length;
  }

  @ResolveField(() => Verdict, maybe("The gravest of its cases' verdicts. Null while it has none."))
  async verdict(@Parent() rehearsal: Rehearsal): Promise<Verdict | null> {
    return gravestOf((await this.service.casesOf(rehearsal)).map(({ verdict }) => verdict));
  }

  @ResolveField(() => String, maybe('What a worker would need to go on with it, while it waits for one.'))
  waitingFor(@Parent() rehearsal: Rehearsal): Promise<string | null> {
    return this.service.waitingFor(rehearsal);
  }

  @ResolveField(() => [CaseType], doc('The newest run first.'))
  cases(@Parent() rehearsal: Rehearsal): Promise<CaseSummary[]> {
    return this.service.casesOf(rehearsal);
  }
}

@Resolver(() => CaseType)
export class CasesResolver {
  constructor(private readonly service: RehearsalsService) {}

  @ResolveField(() => DetailsType, { ...bulky('Null for a key without READ.'), nullable: true })
  @InTurn()
  details(@CurrentCaller() caller: Caller, @Parent() found: CaseSummary): Promise<DetailsType | null> {
    return this.service.detailsOf(caller, found);
  }
}

@Resolver(() => VersionType)
export class VersionRehearsalResolver {
  constructor(private readonly service: RehearsalsService) {}

  @ResolveField(() => RehearsalType, maybe('Its latest rehearsal, or the one with this id.'))
  rehearsal(
    @CurrentCaller() caller: Caller,
    @Parent() version: Version,
    @Args('id', { type: () => ID, nullable: true }) id?: string | null,
  ): Promise<Rehearsal | null> {
    return this.service.findOf(caller, version, id);
  }
}

@Resolver(() => AgentType)
export class AgentPinsResolver {
  constructor(private readonly service: RehearsalsService) {}

  @ResolveField(() => [RunType], bulky('The runs that every deploy rehearses, newest first. Needs READ.'))
  pinnedRuns(@CurrentCaller() caller: Caller, @Parent() agent: Agent): Promise<Run[]> {
    return this.service.pinnedRunsOf(caller, agent);
  }
}
