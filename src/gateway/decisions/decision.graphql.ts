import { Field, ID, InputType } from '@nestjs/graphql';
import { IsOptional } from 'class-validator';
import { doc, JsonScalar, maybe } from '../../platform/index.js';
import { Decision, IsRemark } from '../../runs/index.js';

@InputType(doc('A decision on one call.'))
export class ApprovalDecideInput {
  @Field(() => ID, doc("The approval's id.")) id!: string;
  @Field(() => Decision, doc('One of its allowedDecisions.')) decision!: Decision;
  @Field(() => JsonScalar, maybe("With EDIT: what to send, in place of all of the call's arguments."))
  arguments?: unknown;

  @Field(() => String, maybe('For the record. With REJECT the agent gets it too.'))
  @IsOptional()
  @IsRemark()
  comment?: string | null;
}
