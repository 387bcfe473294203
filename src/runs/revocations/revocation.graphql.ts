import { Field, InputType, ObjectType } from '@nestjs/graphql';
import { IsOptional, Matches } from 'class-validator';
import { InEnvironment } from '../../access/index.js';
import { connectionOf, doc, maybe, orElse, Payload } from '../../platform/index.js';
import { IsRemark } from '../remark.js';

const TARGET =
  "A tool's name, `tool.<name>.<operation>`, a family such as `tool.<name>.get.*`, or a model's name.";

@ObjectType(
  'Revocation',
  doc('A tool, an operation or a model that no run may call, whatever its snapshot grants.'),
)
export class RevocationType {
  @Field(() => String, doc(TARGET)) target!: string;
  @Field(() => String, maybe('Why it was revoked.')) reason!: string | null;
  @Field(() => String, doc('The key that revoked it.')) createdBy!: string;
  @Field(() => Date, doc('When it was revoked.')) createdAt!: Date;
}

export const RevocationConnection = connectionOf(RevocationType, 'Revocation');

@InputType(doc('The revocation to lift.'))
export class ToolRestoreInput extends InEnvironment {
  @Field(() => String, doc(TARGET))
  @Matches(/^[^\s\p{C}]{1,600}$/u, { message: 'target must be a name, with no space in it.' })
  target!: string;
}

@InputType(doc('What to cut off.'))
export class ToolRevokeInput extends ToolRestoreInput {
  @Field(() => String, maybe('Why, for the record.')) @IsOptional() @IsRemark() reason?: string | null;
  @Field(() => Boolean, orElse(false, 'Needed for a target that no snapshot in use has.'))
  force?: boolean | null;
}

@ObjectType(doc('The result of a change to a revocation.'))
export class RevocationPayload extends Payload {
  @Field(() => RevocationType, maybe('The revocation, while it is in force.')) revocation?: RevocationType;
}
