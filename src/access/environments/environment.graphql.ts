import { ArgsType, Field, InputType, ObjectType, registerEnumType } from '@nestjs/graphql';
import { IsIn, Matches } from 'class-validator';
import { doc, DRIVER_NAMES, maybe, NAME, NAME_RULE, Payload, type DriverName } from '../../platform/index.js';

const SandboxDriver = Object.fromEntries(DRIVER_NAMES.map((name) => [name.toUpperCase(), name]));
registerEnumType(SandboxDriver, {
  name: 'SandboxDriver',
  description: "What makes a worker's sandboxes. `PAWL_SANDBOX` chooses it.",
});

@ObjectType('Environment', doc('The tenant boundary. It owns agents, secrets and API keys.'))
export class EnvironmentType {
  @Field(() => String, doc('Unique in the installation.')) name!: string;
  @Field(() => SandboxDriver, maybe('Only workers with this driver build and run its agents. Null lets any.'))
  requiredDriver!: DriverName | null;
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

@InputType(doc('An environment, and the driver that its work needs.'))
export class EnvironmentRequireDriverInput {
  @Field(() => String, doc('Its name.')) @Matches(NAME, NAME_RULE) name!: string;
  @Field(() => SandboxDriver, maybe('Null lets any worker do its work. It cannot be left out.'))
  @IsIn([...DRIVER_NAMES, null], { message: 'Name a driver, or give null to require none.' })
  driver!: DriverName | null;
}

@ObjectType(doc('The result of a change to an environment.'))
export class EnvironmentPayload extends Payload {
  @Field(() => EnvironmentType, maybe('The environment.')) environment?: EnvironmentType;
}
