import { Args, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../../access/index.js';
import type { Page } from '../../platform/database/index.js';
import { doc, JsonScalar, maybe, ResponseRoom, Room, toPayload, type Json } from '../../platform/index.js';
import { VersionsService, VersionType, type Version } from '../../versions/index.js';
import type { StateEntry, StateScope } from './state.entity.js';
import {
  StateArgs,
  StateClearInput,
  StateClearPayload,
  StateEntryConnection,
  StateEntryType,
  StateSessionConnection,
  StateSessionsArgs,
} from './state.graphql.js';
import { StateService } from './state.service.js';

@Resolver(() => StateEntryType)
export class StateResolver {
  constructor(
    private readonly service: StateService,
    private readonly versions: VersionsService,
  ) {}

  @Query(() => StateEntryConnection, doc("An agent's or a session's state, by key. Needs READ."))
  state(@CurrentCaller() caller: Caller, @Args() args: StateArgs): Promise<Page<StateEntry>> {
    return this.service.list(caller, args);
  }

  @Query(() => StateSessionConnection, doc("An agent's sessions that have state, by name. Needs READ."))
  stateSessions(@CurrentCaller() caller: Caller, @Args() args: StateSessionsArgs): Promise<Page<StateScope>> {
    return this.service.sessions(caller, args);
  }

  @Mutation(() => StateClearPayload, doc("Deletes keys of an agent's or a session's state. Needs DEPLOY."))
  stateClear(
    @CurrentCaller() caller: Caller,
    @Args('input') input: StateClearInput,
  ): Promise<StateClearPayload> {
    return toPayload(async () => ({ cleared: await this.service.clear(caller, input) }));
  }

  @ResolveField(() => JsonScalar, maybe('Its value.'))
  value(@Parent() entry: StateEntry, @Room() room: ResponseRoom): Promise<Json> {
    return room.load(entry.bytes, () => this.service.valueOf(entry));
  }

  @ResolveField(() => VersionType, maybe('The version that wrote it last. Null on the legacy path.'))
  async version(@Parent() { versionId }: StateEntry): Promise<Version | null> {
    return versionId === null ? null : this.versions.load(versionId);
  }
}
