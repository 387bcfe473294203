import { ArgsType, Field, ID, InputType, ObjectType, registerEnumType } from '@nestjs/graphql';
import { IsOptional } from 'class-validator';
import { EnvironmentPageArgs } from '../../access/index.js';
import { connectionOf, doc, JsonScalar, maybe } from '../../platform/index.js';
import { IsRemark } from '../remark.js';
import { Decision, WaitKind } from '../waits/wait.entity.js';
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

@ObjectType('Approval', doc("One call that needs a person's decision, or an agent's question."))
export class ApprovalType {
  @Field(() => ID, doc('Its id.')) id!: string;
  @Field(() => WaitKind, doc('APPROVAL or QUESTION.')) kind!: WaitKind;
  @Field(() => String, doc('The call, such as `tool.shop.refund`.')) uses!: string;
  @Field(() => String, doc('The question, or what the policy says to whoever decides.')) description!: string;
  @Field(
    () => [Decision],
    doc('The decisions that the policy allows. A question can be declined, with REJECT.'),
  )
  allowedDecisions!: Decision[];
  @Field(() => ApprovalStatus, doc('Where it stands.')) status!: ApprovalStatus;
  @Field(() => Date, doc('When its run began to wait for it.')) createdAt!: Date;
  @Field(() => Date, maybe('When it times out.')) expiresAt!: Date | null;
  @Field(() => String, maybe('The key that decided it.')) decidedBy!: string | null;
  @Field(() => Date, maybe('When it was decided, or timed out.')) decidedAt!: Date | null;
  @Field(() => String, maybe('What was said with the decision.')) comment!: string | null;
}

export const ApprovalConnection = connectionOf(ApprovalType, 'Approval');

@InputType(doc("The answer to an agent's question."))
export class QuestionAnswerInput {
  @Field(() => ID, doc("The question's id, from the list of approvals.")) id!: string;
  @Field(() => JsonScalar, doc("An object, which is checked against the question's fields as params are."))
  answer!: unknown;

  @Field(() => String, maybe('For the record.'))
  @IsOptional()
  @IsRemark()
  comment?: string | null;
}

@ArgsType()
export class ApprovalsArgs extends EnvironmentPageArgs {
  @Field(() => ApprovalStatus, maybe('Only approvals with this status.')) status?: ApprovalStatus | null;
}
