import { Field, ObjectType, registerEnumType } from '@nestjs/graphql';
import { connectionOf, doc, maybe } from '../../platform/index.js';

export enum HolderKind {
  HOSTED_AGENT = 'HOSTED_AGENT',
  MODEL_LOOP = 'MODEL_LOOP',
  WORKFLOW = 'WORKFLOW',
}

registerEnumType(HolderKind, { name: 'HolderKind', description: 'What makes the calls.' });

@ObjectType(doc('A call that is granted, and what the snapshot says to it.'))
export class GrantedCall {
  @Field(() => String, doc('Its name. On an open tool, `*` stands for all that is not listed before it.'))
  uses!: string;
  @Field(() => String, maybe("The workflow's step that makes it.")) step?: string;
  @Field(() => [String], doc('What it declares that it does. Empty when it is denied.')) effects!: string[];
  @Field(() => Boolean, doc('Whether it waits for a decision.')) needsApproval!: boolean;
  @Field(() => String, maybe('Why the snapshot denies it all the same.')) denial?: string;
}

@ObjectType(doc('An agent or a workflow, with what it may call.'))
export class Holder {
  @Field(() => HolderKind, doc('What it is.')) kind!: HolderKind;
  @Field(() => String, doc('Its name in the project.')) name!: string;
  @Field(() => String, maybe('What the project says of it.')) description?: string;
  @Field(() => [String], doc('The models that it may call.')) models!: string[];
  @Field(() => String, maybe('The name of its policy.')) policy?: string;
  @Field(() => [GrantedCall], doc('The tool calls that it is granted.')) calls!: GrantedCall[];
}

export const HolderConnection = connectionOf(Holder, 'Holder');
