import { Field, ID, InputType, ObjectType, registerEnumType } from '@nestjs/graphql';
import { IsOptional, Length, Matches } from 'class-validator';
import { doc, JsonScalar, maybe } from '../../platform/index.js';
import { SIGNAL_NAME, SIGNAL_NAME_RULE } from './signal.entity.js';
import { WaitKind } from './wait.entity.js';

registerEnumType(WaitKind, {
  name: 'WaitKind',
  description: 'What a run waits for.',
  valuesMap: {
    APPROVAL: doc("A person's decision on a call."),
    QUESTION: doc("A person's answer."),
    SLEEP: doc('A time.'),
    SIGNAL: doc('A signal, from `runSignal` or a callback URL.'),
    CHILD: doc('The result of one child.'),
    CHILDREN: doc('Its own work is over, and it ends when all of its children have.'),
  },
});

@ObjectType('Wait', doc('One thing that a run is waiting for.'))
export class WaitType {
  @Field(() => ID, doc("Its id, which for an approval or a question is also that one's.")) id!: string;
  @Field(() => WaitKind, doc('What it waits for.')) kind!: WaitKind;
  @Field(() => Date, doc('When the run began to wait for it.')) createdAt!: Date;
  @Field(() => Date, maybe('When the sleep is over, or the wait times out.')) expiresAt!: Date | null;
}

@InputType(doc('A signal to one run.'))
export class RunSignalInput {
  @Field(() => ID, doc("The run's id.")) id!: string;

  @Field(() => String, doc('The name that the agent gives to `wait`.'))
  @Matches(SIGNAL_NAME, { message: SIGNAL_NAME_RULE })
  name!: string;

  @Field(() => JsonScalar, maybe('What `wait` returns.')) payload?: unknown;

  @Field(() => String, maybe('A repeat with the same run, name and key is taken only once.'))
  @IsOptional()
  @Length(1, 1000)
  idempotencyKey?: string | null;
}
