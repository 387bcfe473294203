import { ArgsType, Field, Float, Int, ObjectType, registerEnumType } from '@nestjs/graphql';
import { IsEnum, IsInt, IsOptional, Max, Min } from 'class-validator';
import { InEnvironment } from '../access/index.js';
import { doc, maybe, orElse } from '../platform/index.js';
import type { EndedRuns } from './counts.js';
import { Interval, MAX_PERIODS } from './rollup.store.js';

registerEnumType(Interval, { name: 'Interval', description: 'The length of a period. Days are in UTC.' });

@ObjectType({ isAbstract: true })
class EndedRunsType implements EndedRuns {
  @Field(() => Int, doc('Runs that succeeded.')) succeeded!: number;
  @Field(() => Int, doc('Runs that failed, whoever was at fault.')) failed!: number;
  @Field(() => Int, doc('Runs that were cancelled.')) cancelled!: number;
  @Field(() => Float, maybe('From 0 to 1, without the cancelled runs.')) failureRate!: number | null;
  @Field(() => Float, maybe('The median duration, to within 2%.')) medianMs!: number | null;
  @Field(() => Float, maybe('The 95th percentile of duration, to within 2%.')) p95Ms!: number | null;
  @Field(() => Float, doc('What the ended runs cost.')) costUsd!: number;
}

@ObjectType(doc('The runs that are unfinished now, and figures on those that have ended.'))
export class RunStats extends EndedRunsType {
  @Field(() => Int, doc('Runs that wait for a worker.')) queued!: number;
  @Field(() => Int, doc('Runs that a worker holds.')) running!: number;
  @Field(() => Int, doc('Runs that are suspended at a wait.')) suspended!: number;
}

@ObjectType(doc('The runs that ended in one period.'))
export class RunPeriod extends EndedRunsType {
  @Field(() => Date, doc('When the period begins.')) startsAt!: Date;
}

@ArgsType()
export class RunSeriesArgs extends InEnvironment {
  @Field(() => String, maybe("Only this agent's runs.")) agent?: string | null;
  @Field(() => Int, maybe('Only the runs of this version of the agent.')) versionNumber?: number | null;
  @Field(() => String, maybe("Only this workflow's runs. Their cost includes their steps'.")) workflow?:
    string | null;
  @Field(() => Interval, orElse(Interval.HOUR, 'The length of a period.'))
  @IsOptional()
  @IsEnum(Interval)
  interval?: Interval | null;

  @Field(() => Int, orElse(24, `How many periods, up to the current one. ${MAX_PERIODS} at most.`))
  @IsOptional()
  @IsInt()
  @Min(1)
  @Max(MAX_PERIODS)
  last?: number | null;
}
