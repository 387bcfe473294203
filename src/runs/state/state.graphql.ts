import { ArgsType, Field, Float, ID, InputType, Int, ObjectType } from '@nestjs/graphql';
import { EnvironmentPageArgs } from '../../access/index.js';
import { AgentRef } from '../../agents/index.js';
import { connectionOf, doc, maybe, Payload } from '../../platform/index.js';

const OF_SESSION = maybe("This session's state, in place of the agent's own.");

@ObjectType('StateEntry', doc("A key in an agent's or a session's state."))
export class StateEntryType {
  @Field(() => String, doc('The key.')) key!: string;
  @Field(() => Int, doc('The size of the key and its value.')) bytes!: number;
  @Field(() => ID, doc('The run that wrote it last. Retention may have removed that since.')) runId!: string;
  @Field(() => Date, doc('When it was written last.')) updatedAt!: Date;
}

export const StateEntryConnection = connectionOf(StateEntryType, 'StateEntry');

@ObjectType('StateSession', doc('A session that has state.'))
export class StateSessionType {
  @Field(() => String, doc('Its name.')) session!: string;
  @Field(() => Int, doc('How many keys it has.')) keys!: number;
  @Field(() => Float, doc('The size of its keys and values.')) bytes!: number;
  @Field(() => Date, doc('When it was written last.')) updatedAt!: Date;
}

export const StateSessionConnection = connectionOf(StateSessionType, 'StateSession');

@ArgsType()
export class StateSessionsArgs extends EnvironmentPageArgs {
  @Field(() => String, doc("The agent's name.")) agent!: string;
}

@ArgsType()
export class StateArgs extends StateSessionsArgs {
  @Field(() => String, OF_SESSION) session?: string | null;
  @Field(() => String, maybe('Only this key.')) key?: string | null;
  @Field(() => String, maybe('Only the keys that begin with this.')) prefix?: string | null;
}

@InputType(doc('The state to delete. With no key and no prefix, that is all of it.'))
export class StateClearInput extends AgentRef {
  @Field(() => String, OF_SESSION) session?: string | null;
  @Field(() => String, maybe('Only this key.')) key?: string | null;
  @Field(() => String, maybe('Only the keys that begin with this.')) prefix?: string | null;
}

@ObjectType(doc('The result of clearing state.'))
export class StateClearPayload extends Payload {
  @Field(() => Int, maybe('How many keys were deleted.')) cleared?: number;
}
