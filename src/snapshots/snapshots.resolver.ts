import { Args, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { CurrentCaller, EnvironmentPageArgs, InEnvironment, type Caller } from '../access/index.js';
import type { Page } from '../platform/database/index.js';
import { bulky, doc, InTurn, JsonScalar, maybe, toPayload } from '../platform/index.js';
import type { Manifest, ProjectGraph, Risk, SchemaBundle, Snapshot } from '../projects/index.js';
import { ApplyService, RiskNotAcceptedError, type Plan } from './apply.service.js';
import {
  RiskType,
  SnapshotArgs,
  SnapshotChangeConnection,
  SnapshotChangeType,
  SnapshotInput,
  SnapshotPayload,
  SnapshotRestoreInput,
  SnapshotType,
} from './snapshot.graphql.js';
import { SnapshotsService, type Applied } from './snapshots.service.js';

@Resolver(() => SnapshotType)
export class SnapshotsResolver {
  constructor(
    private readonly service: SnapshotsService,
    private readonly applier: ApplyService,
  ) {}

  @Query(() => SnapshotType, maybe('The snapshot that a new run would pin. Null before the first apply.'))
  currentSnapshot(
    @CurrentCaller() caller: Caller,
    @Args() { environment }: InEnvironment,
  ): Promise<Snapshot | null> {
    return this.service.findCurrent(caller, environment);
  }

  @Query(() => SnapshotType, maybe("One of an environment's snapshots."))
  snapshot(@CurrentCaller() caller: Caller, @Args() args: SnapshotArgs): Promise<Snapshot | null> {
    return this.service.find(caller, args);
  }

  @Query(() => SnapshotChangeConnection, doc('Who made which snapshot current, newest first.'))
  snapshotHistory(
    @CurrentCaller() caller: Caller,
    @Args() page: EnvironmentPageArgs,
  ): Promise<Page<Applied>> {
    return this.service.history(caller, page);
  }

  @Mutation(() => SnapshotPayload, doc('What snapshotApply would do. Stores nothing. Needs READ or APPLY.'))
  snapshotPlan(
    @CurrentCaller() caller: Caller,
    @Args('input') input: SnapshotInput,
  ): Promise<SnapshotPayload> {
    return payloadOf(this.applier.plan(caller, input));
  }

  @Mutation(() => SnapshotPayload, doc("Makes a project the environment's current snapshot. Needs APPLY."))
  snapshotApply(
    @CurrentCaller() caller: Caller,
    @Args('input') input: SnapshotInput,
  ): Promise<SnapshotPayload> {
    return payloadOf(this.applier.apply(caller, input));
  }

  @Mutation(() => SnapshotPayload, doc('Makes an earlier snapshot current again. Needs APPLY.'))
  snapshotRestore(
    @CurrentCaller() caller: Caller,
    @Args('input') input: SnapshotRestoreInput,
  ): Promise<SnapshotPayload> {
    return payloadOf(this.applier.restore(caller, input));
  }

  @ResolveField(() => JsonScalar, bulky('Its providers, agents, tools, policies and workflows, resolved.'))
  @InTurn()
  async graph(@CurrentCaller() caller: Caller, @Parent() snapshot: Snapshot): Promise<ProjectGraph> {
    return (await this.service.open(caller, snapshot)).graph;
  }

  @ResolveField(
    () => JsonScalar,
    bulky('Each tool, whether it is closed, and its operations with their effects.'),
  )
  @InTurn()
  async manifest(@CurrentCaller() caller: Caller, @Parent() snapshot: Snapshot): Promise<Manifest> {
    return (await this.service.open(caller, snapshot)).manifest;
  }

  @ResolveField(() => JsonScalar, bulky('The text of each schema file, by its ref.'))
  @InTurn()
  async schemas(@CurrentCaller() caller: Caller, @Parent() snapshot: Snapshot): Promise<SchemaBundle> {
    return (await this.service.open(caller, snapshot)).schemas;
  }
}

@Resolver(() => SnapshotChangeType)
export class SnapshotChangesResolver {
  constructor(private readonly service: SnapshotsService) {}

  @ResolveField(() => [RiskType], bulky('Each change from the snapshot before.'))
  @InTurn()
  risks(@Parent() change: Applied): Promise<Risk[]> {
    return this.service.risksOf(change);
  }
}

/** A refusal for its risks still shows them. */
async function payloadOf(planning: Promise<Plan>): Promise<SnapshotPayload> {
  const refused = await planning.then(
    () => null,
    (error: unknown) => (error instanceof RiskNotAcceptedError ? error.plan : null),
  );
  return { risks: [], warnings: [], ...refused, ...(await toPayload(() => planning)) };
}
