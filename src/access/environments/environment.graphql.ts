import { ArgsType, Field, InputType, ObjectType } from '@nestjs/graphql';
import { Matches } from 'class-validator';
import { doc, maybe, NAME, NAME_RULE, Payload } from '../../platform/index.js';

@ObjectType('Environment', doc('The tenant boundary. It owns agents, secrets and API keys.'))
export class EnvironmentType {
  @Field(() => String, doc('Unique in the installation.')) name!: string;
  @Field(() => Date, doc('When it was created.')) createdAt!: Date;
}

/** The base of inputs and arguments that act in one environment. */
@InputType({ isAbstract: true })
@ArgsType()
export class InEnvironment {
  @Field(() => String, maybe(`Defaults to the key's own, or to "default" for the admin key.`))
  environment?: string | null;
}

@InputType(doc('A new environment.'))
export class EnvironmentCreateInput {
  @Field(() => String, doc('Its name.')) @Matches(NAME, NAME_RULE) name!: string;
}

@ObjectType(doc('The result of a change to an environment.'))
export class EnvironmentPayload extends Payload {
  @Field(() => EnvironmentType, maybe('The environment.')) environment?: EnvironmentType;
}
