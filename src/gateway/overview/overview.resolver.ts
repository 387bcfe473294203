import { Args, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../../access/index.js';
import type { Page } from '../../platform/database/index.js';
import { bulky, doc, PageArgs } from '../../platform/index.js';
import type { Snapshot } from '../../projects/index.js';
import { RevocationsService } from '../../runs/index.js';
import { SnapshotsService, SnapshotType } from '../../snapshots/index.js';
import { listDestinations } from './destinations.js';
import { Destination, HolderConnection, type Holder } from './overview.graphql.js';
import { listHolders } from './overview.js';

@Resolver(() => SnapshotType)
export class OverviewResolver {
  constructor(
    private readonly snapshots: SnapshotsService,
    private readonly revocations: RevocationsService,
  ) {}

  @ResolveField(() => HolderConnection, doc('Who may call what, and which of that is revoked.'))
  async authority(
    @CurrentCaller() caller: Caller,
    @Parent() snapshot: Snapshot,
    @Args() page: PageArgs,
  ): Promise<Page<Holder>> {
    const opened = await this.snapshots.open(caller, snapshot);
    return listHolders(opened, await this.revocations.targetsInForce(snapshot.environment), page);
  }

  @ResolveField(() => [Destination], bulky('Its tools and its providers of models.'))
  async destinations(@CurrentCaller() caller: Caller, @Parent() snapshot: Snapshot): Promise<Destination[]> {
    return listDestinations((await this.snapshots.open(caller, snapshot)).graph);
  }
}
