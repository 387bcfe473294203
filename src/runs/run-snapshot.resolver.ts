import { Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { doc, maybe } from '../platform/index.js';
import type { Snapshot } from '../projects/index.js';
import { SnapshotsService, SnapshotType } from '../snapshots/index.js';
import type { RunSummary } from './run.entity.js';
import { RunType } from './run.graphql.js';

@Resolver(() => RunType)
export class RunSnapshotResolver {
  constructor(private readonly snapshots: SnapshotsService) {}

  @ResolveField(
    () => SnapshotType,
    maybe('The authority that it is bound to. Null if none had been applied.'),
  )
  async snapshot(@Parent() { snapshotDigest }: RunSummary): Promise<Snapshot | null> {
    return snapshotDigest === null ? null : this.snapshots.load(snapshotDigest);
  }

  @ResolveField(
    () => Boolean,
    doc("True when its snapshot is no longer its environment's current one. Advisory."),
  )
  superseded(@Parent() run: RunSummary): Promise<boolean> {
    return this.snapshots.isSuperseded(run);
  }
}
