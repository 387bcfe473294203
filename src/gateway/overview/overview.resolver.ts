import { Args, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../../access/index.js';
import type { Page } from '../../platform/database/index.js';
import { doc, PageArgs } from '../../platform/index.js';
import type { Snapshot } from '../../projects/index.js';
import { SnapshotsService, SnapshotType } from '../../snapshots/index.js';
import { HolderConnection, type Holder } from './overview.graphql.js';
import { listHolders } from './overview.js';

@Resolver(() => SnapshotType)
export class OverviewResolver {
  constructor(private readonly snapshots: SnapshotsService) {}

  @ResolveField(() => HolderConnection, doc('Who may call what. Live revocations take away from it.'))
  async authority(
    @CurrentCaller() caller: Caller,
    @Parent() snapshot: Snapshot,
    @Args() page: PageArgs,
  ): Promise<Page<Holder>> {
    return listHolders(await this.snapshots.open(caller, snapshot), page);
  }
}
