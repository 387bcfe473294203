import { ArgsType, Field, ID, ObjectType, registerEnumType } from '@nestjs/graphql';
import { EnvironmentPageArgs } from '../../access/index.js';
import { connectionOf, doc, maybe } from '../../platform/index.js';
import { Decision } from '../waits/wait.entity.js';
import { ApprovalStatus } from './approval.js';

registerEnumType(Decision, {
  name: 'Decision',
  description: 'What to do with a call that waits for approval.',
});
registerEnumType(ApprovalStatus, {
  name: 'ApprovalStatus',
  description: 'Where an approval stands.',
  valuesMap: {
    ANSWERED: doc('It is a question, and has its answer.'),
    EXPIRED: doc('Nobody decided in time, which rejects the call.'),
    WITHDRAWN: doc('Its run ended first, or stopped waiting for it.'),
  },
});

@ObjectType('Approval', doc("One call that needs a person's decision."))
export class ApprovalType {
  @Field(() => ID, doc('Its id.')) id!: string;
  @Field(() => String, doc('The call, such as `tool.shop.refund`.')) uses!: string;
  @Field(() => String, doc('What the policy says to whoever decides.')) description!: string;
  @Field(() => [Decision], doc('The decisions that the policy allows.')) allowedDecisions!: Decision[];
  @Field(() => ApprovalStatus, doc('Where it stands.')) status!: ApprovalStatus;
  @Field(() => Date, doc('When its run began to wait for it.')) createdAt!: Date;
  @Field(() => Date, maybe('When it times out.')) expiresAt!: Date | null;
  @Field(() => String, maybe('The key that decided it.')) decidedBy!: string | null;
  @Field(() => Date, maybe('When it was decided, or timed out.')) decidedAt!: Date | null;
  @Field(() => String, maybe('What was said with the decision.')) comment!: string | null;
}

export const ApprovalConnection = connectionOf(ApprovalType, 'Approval');

@ArgsType()
export class ApprovalsArgs extends EnvironmentPageArgs {
  @Field(() => ApprovalStatus, maybe('Only approvals with this status.')) status?: ApprovalStatus | null;
}
