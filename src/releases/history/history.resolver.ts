import { Args, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import {
  ChangeConnection,
  ChangesService,
  CurrentCaller,
  type Caller,
  type Change,
} from '../../access/index.js';
import { AgentType, subjectOf, type Agent } from '../../agents/index.js';
import type { Page } from '../../platform/database/index.js';
import { doc, InTurn, maybe, PageArgs } from '../../platform/index.js';
import { DiffArgs, FileDiff, VersionDiff } from './diff.graphql.js';
import { patchOf, type FileDifference } from './diff.js';
import { DiffsService } from './diffs.service.js';

@Resolver(() => AgentType)
export class HistoryResolver {
  constructor(
    private readonly changes: ChangesService,
    private readonly diffs: DiffsService,
  ) {}

  @ResolveField(
    () => ChangeConnection,
    doc('Who saved, promoted, withdrew or rolled back, and why. Newest first.'),
  )
  history(
    @CurrentCaller() caller: Caller,
    @Parent() agent: Agent,
    @Args() page: PageArgs,
  ): Promise<Page<Change>> {
    // An agent that has been deleted may have had the name before.
    return this.changes.list(caller, { ...page, ...subjectOf(agent), since: agent.createdAt });
  }

  @ResolveField(() => VersionDiff, { ...doc('What differs between two of its versions.'), complexity: 1000 })
  @InTurn()
  diff(
    @CurrentCaller() caller: Caller,
    @Parent() agent: Agent,
    @Args() numbers: DiffArgs,
  ): Promise<VersionDiff> {
    return this.diffs.diff(caller, agent, numbers);
  }
}

@Resolver(() => FileDiff)
export class FileDiffResolver {
  @ResolveField(
    () => String,
    maybe('A unified diff. Null for a binary file, and for one that differs too much to compare.'),
  )
  @InTurn()
  patch(@Parent() file: FileDifference): Promise<string | null> {
    return patchOf(file);
  }
}
