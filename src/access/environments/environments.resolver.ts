import { Args, Mutation, Query, Resolver } from '@nestjs/graphql';
import { doc, toPayload } from '../../platform/index.js';
import type { Caller } from '../caller.js';
import { CurrentCaller } from '../current-caller.js';
import {
  EnvironmentCreateInput,
  EnvironmentPayload,
  EnvironmentRequireDriverInput,
  EnvironmentType,
} from './environment.graphql.js';
import { EnvironmentsService } from './environments.service.js';

@Resolver()
export class EnvironmentsResolver {
  constructor(private readonly service: EnvironmentsService) {}

  @Query(() => [EnvironmentType], doc('The environments that this key can act in.'))
  environments(@CurrentCaller() caller: Caller): Promise<EnvironmentType[]> {
    return this.service.list(caller);
  }

  @Mutation(() => EnvironmentPayload, doc('Creates an environment. Admin only.'))
  environmentCreate(
    @CurrentCaller() caller: Caller,
    @Args('input') input: EnvironmentCreateInput,
  ): Promise<EnvironmentPayload> {
    return toPayload(async () => ({ environment: await this.service.create(caller, input) }));
  }

  @Mutation(
    () => EnvironmentPayload,
    doc("Keeps an environment's runs, builds and rehearsals to the workers that have a driver. Admin only."),
  )
  environmentRequireDriver(
    @CurrentCaller() caller: Caller,
    @Args('input') input: EnvironmentRequireDriverInput,
  ): Promise<EnvironmentPayload> {
    return toPayload(async () => ({ environment: await this.service.requireDriver(caller, input) }));
  }
}
