import {
  ArgsType,
  Field,
  ID,
  InputType,
  Int,
  InterfaceType,
  ObjectType,
  registerEnumType,
} from '@nestjs/graphql';
import { Matches } from 'class-validator';
import { EnvironmentPageArgs, InEnvironment } from '../access/index.js';
import {
  connectionOf,
  CREATE_DOC,
  doc,
  EXPECTED_DOC,
  JsonScalar,
  maybe,
  NAME,
  NAME_RULE,
  orElse,
  Payload,
} from '../platform/index.js';
import { RunErrorType } from '../runs/index.js';
import { FiringOutcome } from './firing.entity.js';
import type { Trigger } from './trigger.entity.js';

registerEnumType(FiringOutcome, { name: 'FiringOutcome', description: 'What came of a firing.' });

@InterfaceType('Trigger', {
  description: 'Something that starts runs: a schedule or a webhook.',
  resolveType: ({ kind }: Trigger) => (kind === 'schedule' ? 'Schedule' : 'Webhook'),
})
export abstract class TriggerType {
  @Field(() => ID, doc('Its id.')) id!: string;
  @Field(() => String, doc("Unique among its environment's schedules and webhooks.")) name!: string;
  @Field(() => String, maybe('The name of the agent that it runs.')) agent!: string | null;
  @Field(() => String, maybe('The name of the workflow that it runs.')) workflow!: string | null;
  @Field(() => String, doc('The key or service that created it.')) createdBy!: string;
  @Field(() => Date, doc('When it was created.')) createdAt!: Date;
}

@ObjectType('Firing', doc("What came of one of a schedule's times, or of one delivery to a webhook."))
export class FiringType {
  @Field(() => ID, doc('Its id.')) id!: string;
  @Field(() => FiringOutcome, doc('Whether it started or signalled a run.')) outcome!: FiringOutcome;
  @Field(() => RunErrorType, maybe('Why it failed to start one.')) error!: RunErrorType | null;
  @Field(() => Date, maybe("The schedule's time that it is for.")) dueAt!: Date | null;
  @Field(() => Int, doc('How many later times had passed too, in an outage. Counted up to 1,000.'))
  missed!: number;

  @Field(() => String, maybe('The id that the sender gave the delivery.')) deliveryId!: string | null;
  @Field(() => Date, doc('When it happened.')) createdAt!: Date;
}

export const FiringConnection = connectionOf(FiringType, 'Firing');

@ArgsType()
export class NamedPageArgs extends EnvironmentPageArgs {
  @Field(() => String, maybe('Only the one of this name.')) name?: string | null;
}

@InputType({ isAbstract: true })
export class Named extends InEnvironment {
  @Field(() => String, doc('Its name.')) @Matches(NAME, NAME_RULE) name!: string;
}

@InputType({ isAbstract: true })
export class NamedChange extends Named {
  @Field(() => JsonScalar, maybe(EXPECTED_DOC)) expected?: unknown;
}

@InputType({ isAbstract: true })
export class NamedSave extends NamedChange {
  @Field(() => Boolean, orElse(false, CREATE_DOC)) create?: boolean | null;
}

@InputType({ isAbstract: true })
export class TriggerInput extends NamedSave {
  @Field(() => String, maybe('The agent to run. A new trigger names an agent or a workflow.'))
  agent?: string | null;

  @Field(() => String, maybe('The workflow to run.')) workflow?: string | null;
}

@InputType(doc('A schedule or webhook to pause or resume.'))
export class TriggerPauseInput extends NamedChange {
  @Field(() => Boolean, orElse(true, 'False resumes it, and takes it over from the keys that set it.'))
  paused?: boolean | null;
}

@InputType(doc('A schedule or webhook to delete.'))
export class TriggerDeleteInput extends NamedChange {}

@ObjectType(doc('The result of a change to a schedule or a webhook.'))
export class TriggerPayload extends Payload {
  @Field(() => TriggerType, maybe('The trigger.')) trigger?: TriggerType;
}
