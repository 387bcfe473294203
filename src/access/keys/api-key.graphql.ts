import { Field, ID, InputType, ObjectType, registerEnumType } from '@nestjs/graphql';
import { ArrayMaxSize, ArrayNotEmpty, IsEnum, IsOptional, IsUUID, Matches } from 'class-validator';
import { doc, maybe, NAME, Payload } from '../../platform/index.js';
import { Scope } from '../caller.js';

const MAX_NAMES = 1000;
const EACH_A_NAME = { each: true, message: '$property must hold names, with no space and no wildcard.' };

registerEnumType(Scope, {
  name: 'Scope',
  description: 'Something that a key may do. No scope implies another.',
});

@ObjectType('ApiKey', doc('A key to one environment. Only its hash is stored.'))
export class ApiKeyType {
  @Field(() => ID, doc('Its id, which is not the key.')) id!: string;
  @Field(() => String, doc('The environment that it opens.')) environment!: string;
  @Field(() => String, doc('Who or what uses it.')) name!: string;
  @Field(() => [Scope], doc('What it may do.')) scopes!: Scope[];
  @Field(() => [String], maybe('The agents that it may run. Null unless it is limited.')) agents!:
    string[] | null;
  @Field(() => [String], maybe('The workflows that it may run. Null unless it is limited.')) workflows!:
    string[] | null;
  @Field(() => Date, doc('When it was created.')) createdAt!: Date;
  @Field(() => Date, maybe('When it stopped working.')) revokedAt!: Date | null;
}

@ObjectType(doc('The key that made this request.'))
export class Viewer {
  @Field(() => String, doc('Its name in the change log.')) actor!: string;
  @Field(() => String, maybe('Its environment. Null for the admin key.')) environment!: string | null;
  @Field(() => [Scope], doc('What it may do.')) scopes!: readonly Scope[];
}

@InputType(doc('A new key.'))
export class ApiKeyCreateInput {
  @Field(() => String, doc('The environment that it opens.')) environment!: string;

  @Field(() => String, doc('Who or what will use it.'))
  @Matches(/^\P{Cc}{1,100}$/u, { message: 'name must be one line of 1 to 100 characters.' })
  name!: string;

  @Field(() => [Scope], doc('What it may do.'))
  @ArrayNotEmpty()
  @IsEnum(Scope, { each: true })
  scopes!: Scope[];

  @Field(
    () => [String],
    maybe('Limits it to running these agents, and to reading its own runs. Its one scope is then RUN.'),
  )
  @IsOptional()
  @ArrayMaxSize(MAX_NAMES)
  @Matches(NAME, EACH_A_NAME)
  agents?: string[] | null;

  @Field(() => [String], maybe('The same for workflows, whichever agents their steps run.'))
  @IsOptional()
  @ArrayMaxSize(MAX_NAMES)
  @Matches(NAME, EACH_A_NAME)
  workflows?: string[] | null;
}

@InputType(doc('The key to revoke.'))
export class ApiKeyRevokeInput {
  @Field(() => ID, doc('Its id.')) @IsUUID() id!: string;
}

@ObjectType(doc('The result of a change to a key.'))
export class ApiKeyPayload extends Payload {
  @Field(() => String, maybe('Shown once.')) key?: string;
  @Field(() => ApiKeyType, maybe("The key's record.")) apiKey?: ApiKeyType;
}
