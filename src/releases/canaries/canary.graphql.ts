import { Field, Float, InputType, Int, ObjectType, registerEnumType } from '@nestjs/graphql';
import { IsInt, IsOptional, Max, Min } from 'class-validator';
import { assertValid, doc, maybe, orElse } from '../../platform/index.js';
import type { CanaryEvidence, CanaryPlan } from '../../versions/index.js';
import { MAX_SAMPLE } from './evidence.js';

const DEFAULT_MIN_RUNS = 20;

@InputType(doc('How to try a version on a share of new runs.'))
export class CanaryInput {
  @Field(() => Int, doc('The share of new runs, from 1 to 100.')) @IsInt() @Min(1) @Max(100) percent!: number;

  @Field(() => Int, orElse(DEFAULT_MIN_RUNS, 'How many of its first runs have to end before it is promoted.'))
  @IsOptional()
  @IsInt()
  @Min(1)
  @Max(MAX_SAMPLE)
  minRuns?: number | null;
}

export function planOf(input?: CanaryInput | null): CanaryPlan | undefined {
  if (!input) return undefined;
  assertValid(CanaryInput, input);
  return { percent: input.percent, minRuns: input.minRuns ?? DEFAULT_MIN_RUNS };
}

export enum CanaryState {
  RUNNING = 'RUNNING',
  PROMOTED = 'PROMOTED',
  WITHDRAWN = 'WITHDRAWN',
  ENDED = 'ENDED',
}
registerEnumType(CanaryState, {
  name: 'CanaryState',
  description: 'Where a canary stands.',
  valuesMap: {
    ENDED: doc('Ended with no verdict: by an activation, a new canary, a rollback or a legacy save.'),
  },
});

@ObjectType(
  'CanaryEvidence',
  doc("What a canary is judged by. Only successes and the agent's own faults count."),
)
export class CanaryEvidenceType implements CanaryEvidence {
  @Field(() => Int, doc("The candidate's runs, with those that have not ended.")) runs!: number;
  @Field(() => Int, doc('How many of them failed.')) failures!: number;
  @Field(() => Int, doc('How many of them have not ended.')) pending!: number;
  @Field(() => Int, doc('How many of its first runs have all ended. This has to reach minRuns.'))
  settled!: number;
  @Field(() => Int, doc("The active version's latest ended runs.")) baselineRuns!: number;
  @Field(() => Int, doc('How many of those failed.')) baselineFailures!: number;
  @Field(() => Float, doc("Fisher's exact test, one-sided. At 0.01 or less the candidate is withdrawn."))
  pValue!: number;
}

@ObjectType('Canary', doc('The trial of a version on a share of new runs.'))
export class CanaryType {
  @Field(() => Int, doc('The share of new runs.')) percent!: number;
  @Field(() => Int, doc('How many of its first runs have to end before it is promoted.')) minRuns!: number;
  @Field(() => CanaryState, doc('Where it stands.')) state!: CanaryState;
  @Field(() => String, maybe('Why it was promoted or withdrawn.')) reason!: string | null;
  @Field(() => Date, doc('When it started.')) startedAt!: Date;
  @Field(() => Date, maybe('When it was promoted or withdrawn.')) endedAt!: Date | null;
}
