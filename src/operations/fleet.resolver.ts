import { Query, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../access/index.js';
import { doc } from '../platform/index.js';
import { Lane, Worker } from './fleet.graphql.js';
import { FleetService } from './fleet.service.js';

@Resolver()
export class FleetResolver {
  constructor(private readonly service: FleetService) {}

  @Query(() => [Worker], doc('The workers that are alive, oldest first. Admin only.'))
  workers(@CurrentCaller() caller: Caller): Promise<Worker[]> {
    return this.service.workers(caller);
  }

  @Query(() => [Lane], doc('How busy each kind of work is. Admin only.'))
  queues(@CurrentCaller() caller: Caller): Promise<Lane[]> {
    return this.service.queues(caller);
  }
}
