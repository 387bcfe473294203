import { Args, Mutation, Query, Resolver } from '@nestjs/graphql';
import { CurrentCaller, EnvironmentPageArgs, type Caller } from '../../access/index.js';
import type { Page } from '../../platform/database/index.js';
import { doc, toPayload } from '../../platform/index.js';
import type { Revocation } from './revocation.entity.js';
import {
  RevocationConnection,
  RevocationPayload,
  ToolRestoreInput,
  ToolRevokeInput,
} from './revocation.graphql.js';
import { RevocationsService } from './revocations.service.js';

@Resolver()
export class RevocationsResolver {
  constructor(private readonly service: RevocationsService) {}

  @Query(() => RevocationConnection, doc('The revocations in force, newest first.'))
  revocations(@CurrentCaller() caller: Caller, @Args() args: EnvironmentPageArgs): Promise<Page<Revocation>> {
    return this.service.list(caller, args);
  }

  @Mutation(
    () => RevocationPayload,
    doc('Cuts a tool or an operation off from every run at once. Needs APPLY.'),
  )
  toolRevoke(
    @CurrentCaller() caller: Caller,
    @Args('input') input: ToolRevokeInput,
  ): Promise<RevocationPayload> {
    return toPayload(async () => ({ revocation: await this.service.revoke(caller, input) }));
  }

  @Mutation(
    () => RevocationPayload,
    doc('Lifts a revocation, for runs that are dispatched from now on. Needs APPLY.'),
  )
  toolRestore(
    @CurrentCaller() caller: Caller,
    @Args('input') input: ToolRestoreInput,
  ): Promise<RevocationPayload> {
    return toPayload(async () => void (await this.service.restore(caller, input)));
  }
}
