import { Args, Mutation, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../access/index.js';
import { doc, toPayload } from '../platform/index.js';
import { GarbageCollectInput, GarbageCollectPayload } from './retention.graphql.js';
import { RetentionService } from './retention.service.js';

@Resolver()
export class RetentionResolver {
  constructor(private readonly service: RetentionService) {}

  @Mutation(
    () => GarbageCollectPayload,
    doc('Removes what nothing can need, in every environment. Admin only.'),
  )
  garbageCollect(
    @CurrentCaller() caller: Caller,
    @Args('input') input: GarbageCollectInput,
  ): Promise<GarbageCollectPayload> {
    return toPayload(async () => ({ report: await this.service.collect(caller, input) }));
  }
}
