import { Args, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../access/index.js';
import type { Page } from '../platform/database/index.js';
import { doc, JsonScalar, maybe, Room, toPayload, type ResponseRoom } from '../platform/index.js';
import type { Agent, AgentSummary } from './agent.entity.js';
import {
  AgentArgs,
  AgentConnection,
  AgentCreateInput,
  AgentPayload,
  AgentsArgs,
  AgentType,
} from './agent.graphql.js';
import { AgentsService } from './agents.service.js';

/** An agent from a list lacks its large columns. */
type Listed = AgentSummary & Partial<Agent>;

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
  async hasCode(@Parent() { id, code }: Listed): Promise<boolean> {
    return code === undefined ? this.service.hasCode(id) : code !== null;
  }

  @ResolveField(() => String, maybe("Its single file, or the active version's entrypoint."))
  async code(@Parent() { id, code }: Listed, @Room() room: ResponseRoom): Promise<string | null> {
    return code === undefined ? this.service.codeOf(room, id) : code;
  }

  @ResolveField(() => JsonScalar, maybe('The PARAMS of the code that is serving.'))
  async paramsSchema(@Parent() { id, paramsSchema }: Listed, @Room() room: ResponseRoom): Promise<unknown> {
    return paramsSchema === undefined ? this.service.paramsSchemaOf(room, id) : paramsSchema;
  }

  @Mutation(() => AgentPayload, doc('Creates an agent. Needs DEPLOY.'))
  agentCreate(
    @CurrentCaller() caller: Caller,
    @Args('input') input: AgentCreateInput,
  ): Promise<AgentPayload> {
    return toPayload(async () => ({ agent: await this.service.create(caller, input) }));
  }
}
