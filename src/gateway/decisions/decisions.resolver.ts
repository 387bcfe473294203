import { Args, Mutation, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../../access/index.js';
import { doc, toPayload } from '../../platform/index.js';
import { RunPayload } from '../../runs/index.js';
import { ApprovalDecideInput } from './decision.graphql.js';
import { DecisionsService } from './decisions.service.js';

@Resolver()
export class DecisionsResolver {
  constructor(private readonly decisions: DecisionsService) {}

  @Mutation(
    () => RunPayload,
    doc('Approves, rejects or edits one call. It takes effect once. Needs APPROVE.'),
  )
  approvalDecide(
    @CurrentCaller() caller: Caller,
    @Args('input') input: ApprovalDecideInput,
  ): Promise<RunPayload> {
    return toPayload(async () => ({ run: await this.decisions.decide(caller, input) }));
  }
}
