import { Args, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../access/index.js';
import type { Page } from '../platform/database/index.js';
import { doc, maybe, toPayload } from '../platform/index.js';
import {
  AgentArgs,
  AgentConnection,
  AgentCreateInput,
  AgentPayload,
  AgentsArgs,
  AgentType,
} from './agent.graphql.js';
import { AgentsService } from './agents.service.js';

@Resolver(() => AgentType)
export class AgentsResolver {
  constructor(private readonly service: AgentsService) {}

  @Query(() => AgentType, maybe('An agent by its name.'))
  agent(
    @CurrentCaller() caller: Caller,
    @Args() { environment, name }: AgentArgs,
  ): Promise<AgentType | null> {
    return this.service.find(caller, { environment, agent: name });
  }

  @Query(() => AgentConnection, doc("An environment's agents, by name."))
  agents(@CurrentCaller() caller: Caller, @Args() args: AgentsArgs): Promise<Page<AgentType>> {
    return this.service.list(caller, args);
  }

  @ResolveField(() => Boolean, doc('Whether it has anything to run.'))
  hasCode(@Parent() { code }: AgentType): boolean {
    return code !== null;
  }

  @Mutation(() => AgentPayload, doc('Creates an agent. Needs DEPLOY.'))
  agentCreate(
    @CurrentCaller() caller: Caller,
    @Args('input') input: AgentCreateInput,
  ): Promise<AgentPayload> {
    return toPayload(async () => ({ agent: await this.service.create(caller, input) }));
  }
}
