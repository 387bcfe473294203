import { ArgsType, Field, ID, InputType, ObjectType } from '@nestjs/graphql';
import { IsEnum, Matches } from 'class-validator';
import { EnvironmentPageArgs, InEnvironment } from '../access/index.js';
import { connectionOf, doc, maybe, NAME, NAME_RULE, orElse, Payload } from '../platform/index.js';
import { Runtime } from '../runtimes/index.js';

@ObjectType('Agent', doc('A hosted program, and the versions of it.'))
export class AgentType {
  @Field(() => ID, doc('Its id.')) id!: string;
  @Field(() => String, doc('The environment that owns it.')) environment!: string;
  @Field(() => String, doc('Unique in its environment.')) name!: string;
  @Field(() => Runtime, doc('Its language.')) runtime!: Runtime;
  @Field(() => Date, doc('When it was created.')) createdAt!: Date;
  @Field(() => Date, maybe('Set while it is archived, and takes no save and no new run.'))
  archivedAt!: Date | null;
}

export const AgentConnection = connectionOf(AgentType, 'Agent');

/** The base of inputs that act on one agent. */
@InputType({ isAbstract: true })
export class AgentRef extends InEnvironment {
  @Field(() => String, doc("The agent's name.")) agent!: string;
}

@ArgsType()
export class AgentArgs extends InEnvironment {
  @Field(() => String, doc("The agent's name.")) name!: string;
}

@ArgsType()
export class AgentsArgs extends EnvironmentPageArgs {
  @Field(() => String, maybe('Only those whose name holds this text, in any letter case.')) search?:
    string | null;
  @Field(() => Boolean, orElse(false, 'True lists the archived agents in place of the others.')) archived?:
    boolean | null;
}

@InputType(doc('A new agent, with no code yet.'))
export class AgentCreateInput extends InEnvironment {
  @Field(() => String, doc('Its name.')) @Matches(NAME, NAME_RULE) name!: string;
  @Field(() => Runtime, doc('Its language, which cannot change.')) @IsEnum(Runtime) runtime!: Runtime;
}

@ObjectType(doc('The result of a change to an agent.'))
export class AgentPayload extends Payload {
  @Field(() => AgentType, maybe('The agent.')) agent?: AgentType;
}
