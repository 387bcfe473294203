import { Args, Mutation, Query, Resolver } from '@nestjs/graphql';
import { CurrentCaller, EnvironmentPageArgs, type Caller } from '../access/index.js';
import type { Page } from '../platform/database/index.js';
import { doc, toPayload } from '../platform/index.js';
import {
  ConcurrencyLimitConnection,
  ConcurrencyLimitPayload,
  ConcurrencyLimitSetInput,
  type ConcurrencyLimit,
} from './limit.graphql.js';
import { LimitsService } from './limits.service.js';

@Resolver()
export class LimitsResolver {
  constructor(private readonly service: LimitsService) {}

  @Query(() => ConcurrencyLimitConnection, doc("An environment's own limit, and then its agents' by name."))
  concurrencyLimits(
    @CurrentCaller() caller: Caller,
    @Args() args: EnvironmentPageArgs,
  ): Promise<Page<ConcurrencyLimit>> {
    return this.service.list(caller, args);
  }

  @Mutation(() => ConcurrencyLimitPayload, doc('Sets or removes a limit. Runs under way go on. Admin only.'))
  concurrencyLimitSet(
    @CurrentCaller() caller: Caller,
    @Args('input') input: ConcurrencyLimitSetInput,
  ): Promise<ConcurrencyLimitPayload> {
    return toPayload(async () => ({ limit: await this.service.set(caller, input) }));
  }
}
