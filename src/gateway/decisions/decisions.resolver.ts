import { Args, Mutation, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../../access/index.js';
import { doc, toPayload } from '../../platform/index.js';
import { RunPayload } from '../../runs/index.js';
import { ApprovalDecideInput, RunRepeatInput } from './decision.graphql.js';
import { DecisionsService } from './decisions.service.js';
import { RepeatsService } from './repeats.service.js';

@Resolver()
export class DecisionsResolver {
  constructor(
    private readonly decisions: DecisionsService,
    private readonly repeats: RepeatsService,
  ) {}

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

  @Mutation(
    () => RunPayload,
    doc(
      'Starts a new run with the same params, on the current version and snapshot. A suspended one is cancelled. Needs RUN.',
    ),
  )
  runRepeat(@CurrentCaller() caller: Caller, @Args('input') { id }: RunRepeatInput): Promise<RunPayload> {
    return toPayload(async () => ({ run: await this.repeats.repeat(caller, id) }));
  }
}
