import { Field, InputType, Int, ObjectType } from '@nestjs/graphql';
import { IsInt, IsOptional, Min } from 'class-validator';
import { InEnvironment } from '../access/index.js';
import { connectionOf, doc, maybe, Payload } from '../platform/index.js';

@ObjectType(doc('How many runs may be under way at a time, across all workers. The others stay QUEUED.'))
export class ConcurrencyLimit {
  @Field(() => String, maybe('The agent. Null for the environment as a whole.')) agent!: string | null;
  @Field(() => Int, doc('The most runs at a time. A suspended run does not count.')) maxRuns!: number;
}

export const ConcurrencyLimitConnection = connectionOf(ConcurrencyLimit, 'ConcurrencyLimit');

@InputType(doc('A limit for an agent, or for a whole environment.'))
export class ConcurrencyLimitSetInput extends InEnvironment {
  @Field(() => String, maybe('Leave it out to limit the environment as a whole.')) agent?: string | null;

  @Field(() => Int, maybe("Null removes the limit. An agent then gets three quarters of the workers' slots."))
  @IsOptional()
  @IsInt()
  @Min(1, { message: 'maxRuns must be 1 or more. Leave it out to remove the limit.' })
  maxRuns?: number | null;
}

@ObjectType(doc('The result of setting a limit.'))
export class ConcurrencyLimitPayload extends Payload {
  @Field(() => ConcurrencyLimit, maybe('The limit. Null if it was removed.')) limit?: ConcurrencyLimit | null;
}
