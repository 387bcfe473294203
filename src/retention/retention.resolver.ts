import { Args, Mutation, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../access/index.js';
import { doc, toPayload } from '../platform/index.js';
import { AgentDeletionsService } from './agent-deletions.service.js';
import {
  AgentDeleteInput,
  AgentDeletePayload,
  GarbageCollectInput,
  GarbageCollectPayload,
} from './retention.graphql.js';
import { RetentionService } from './retention.service.js';

@Resolver()
export class RetentionResolver {
  constructor(
    private readonly service: RetentionService,
    private readonly deletions: AgentDeletionsService,
  ) {}

  @Mutation(
    () => AgentDeletePayload,
    doc('Deletes an archived agent with its versions and runs, and frees its name. Needs DEPLOY and APPLY.'),
  )
  agentDelete(
    @CurrentCaller() caller: Caller,
    @Args('input') input: AgentDeleteInput,
  ): Promise<AgentDeletePayload> {
    return toPayload(() => this.deletions.delete(caller, input).then(() => ({})));
  }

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
