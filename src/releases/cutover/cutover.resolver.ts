import { Args, Mutation, Query, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../../access/index.js';
import { bulky, doc, toPayload, UserError, type Fault } from '../../platform/index.js';
import { Runtime } from '../../runtimes/index.js';
import {
  FlagPayload,
  FlagSetInput,
  SingleFilePackagesPayload,
  SingleFilePackagesSetInput,
} from './cutover.graphql.js';
import { FlagFlipsService } from './flag-flips.service.js';
import { SingleFilePackagesService } from './single-file-packages.service.js';

@Resolver()
export class CutoverResolver {
  constructor(
    private readonly flips: FlagFlipsService,
    private readonly packages: SingleFilePackagesService,
  ) {}

  @Query(
    () => [UserError],
    bulky('With the flag on, what a trial build finds. With it off, the agents that cannot run. Admin only.'),
  )
  flagProblems(@CurrentCaller() caller: Caller): Promise<readonly Fault[]> {
    return this.flips.problems(caller);
  }

  @Mutation(() => FlagPayload, doc('Flips a flag. Turning it on first makes a trial build. Admin only.'))
  flagSet(@CurrentCaller() caller: Caller, @Args('input') input: FlagSetInput): Promise<FlagPayload> {
    return toPayload(async () => ({ flag: await this.flips.set(caller, input) }));
  }

  @Query(() => [String], doc('The packages that every single-file run gets.'))
  singleFilePackages(
    @CurrentCaller() caller: Caller,
    @Args('runtime', { type: () => Runtime }) runtime: Runtime,
  ): Promise<string[]> {
    return this.packages.get(caller, runtime);
  }

  @Mutation(
    () => SingleFilePackagesPayload,
    doc('Names the packages that every single-file run gets. Admin only.'),
  )
  singleFilePackagesSet(
    @CurrentCaller() caller: Caller,
    @Args('input') input: SingleFilePackagesSetInput,
  ): Promise<SingleFilePackagesPayload> {
    return toPayload(async () => ({ specs: await this.packages.set(caller, input) }));
  }
}
