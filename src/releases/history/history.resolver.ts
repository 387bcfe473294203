import { Args, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import {
  ChangeConnection,
  ChangesService,
  CurrentCaller,
  type Caller,
  type Change,
} from '../../access/index.js';
import { AgentType, subjectOf, type Agent } from '../../agents/index.js';
import { doc, PageArgs, type Page } from '../../platform/index.js';
import { DiffArgs, VersionDiff } from './diff.graphql.js';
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
    return this.changes.list(caller, { ...page, ...subjectOf(agent) });
  }

  @ResolveField(() => VersionDiff, { ...doc('What differs between two of its versions.'), complexity: 1000 })
  diff(
    @CurrentCaller() caller: Caller,
    @Parent() agent: Agent,
    @Args() numbers: DiffArgs,
  ): Promise<VersionDiff> {
    return this.diffs.diff(caller, agent, numbers);
  }
}
