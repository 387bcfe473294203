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
  @Field(() => Boolean, doc('Whether a revocation in force stops all of it.')) revoked!: boolean;
  @Field(() => [String], doc('For a name with a `*`: the revocations in force that stop a part of it.'))
  revokedParts!: string[];
}

@ObjectType(doc('An agent or a workflow, with what it may call.'))
export class Holder {
  @Field(() => HolderKind, doc('What it is.')) kind!: HolderKind;
  @Field(() => String, doc('Its name in the project.')) name!: string;
  @Field(() => String, maybe('What the project says of it.')) description?: string;
  @Field(() => [String], doc('The models that it may call.')) models!: string[];
  @Field(() => [String], doc('Those of its models that a revocation in force stops.'))
  revokedModels!: string[];
  @Field(() => [String], doc("The vendor's own tools that its model requests may use."))
  vendorTools!: string[];
  @Field(() => [String], doc('The agents that its code may start.')) agents!: string[];
  @Field(() => String, maybe('The name of its policy.')) policy?: string;
  @Field(() => [GrantedCall], doc('The tool calls that it is granted.')) calls!: GrantedCall[];
}

@ObjectType(doc('A tool or a provider of models, with where its calls go.'))
export class Destination {
  @Field(() => String, doc('Its name in the project.')) name!: string;
  @Field(() => Boolean, doc('False for a tool.')) isProvider!: boolean;
  @Field(() => String, doc('Its `type`, such as `http` or `openai`.')) type!: string;
  @Field(() => String, maybe("Its URL, or a web tool's hosts. A mock has none.")) address?: string;
  @Field(() => String, maybe('A second URL under which agents reach it.')) alias?: string;
  @Field(() => String, maybe('The type of its `http.auth`.')) auth?: string;
  @Field(() => [String], doc("The agent's own headers that pass, besides the usual ones."))
  passHeaders!: string[];
}

export const HolderConnection = connectionOf(Holder, 'Holder');
