import { Field, Float, ID, InputType, Int, ObjectType, registerEnumType } from '@nestjs/graphql';
import { ArrayMaxSize, IsInt, IsOptional, Max, Min } from 'class-validator';
import { AgentRef } from '../agents/index.js';
import { doc, maybe, orElse, Payload } from '../platform/index.js';
import { RunErrorType, RunStatus } from '../runs/index.js';
import { Verdict } from './rehearsal.entity.js';

export const MAX_RUNS = 200;

registerEnumType(Verdict, {
  name: 'RehearsalVerdict',
  description: 'What came of playing a recorded run on a version.',
  valuesMap: {
    SAME: doc('The same side effects and output, or the same failure.'),
    DIFFERENT: doc('Another output, a side effect left out, or a new one, at which it was stopped.'),
    UNRECORDED: doc("It was stopped at a read or a model's answer that the journal lacks."),
    PARAMS_REFUSED: doc("It no longer takes the run's params."),
    INCONCLUSIVE: doc('It ran out of time, Pawl could not play it, or the serving version fails too.'),
    CRASHED: doc('It failed on recorded answers alone, and the serving version passes.'),
  },
});

@InputType(doc('Sends new prompts to the real model.'))
export class LiveModelsInput {
  @Field(() => Float, doc('What they may cost together, in US dollars.')) maxCostUsd!: number;
}

@InputType(
  doc(
    'The version to rehearse. Without a choice of runs, it gets those that a deploy would. Choosing needs READ.',
  ),
)
export class AgentRehearseInput extends AgentRef {
  @Field(() => Int, doc('Its number.')) versionNumber!: number;

  @Field(() => Int, maybe('So many of the latest runs.'))
  @IsOptional()
  @IsInt()
  @Min(1)
  @Max(MAX_RUNS)
  count?: number | null;

  @Field(() => Date, maybe('The runs that were dispatched since then.')) since?: Date | null;
  @Field(() => RunStatus, maybe('SUCCEEDED, which is the default, or FAILED.')) status?: RunStatus | null;

  @Field(() => [ID], maybe('Just these runs.'))
  @IsOptional()
  @ArrayMaxSize(MAX_RUNS)
  runIds?: string[] | null;

  @Field(() => LiveModelsInput, maybe('Needs READ and RUN as well.')) liveModels?: LiveModelsInput | null;
  @Field(() => Boolean, orElse(true, 'False answers at once.')) wait?: boolean | null;
}

@InputType(doc('The run to pin, or to let go of.'))
export class RunPinInput {
  @Field(() => ID, doc('Its id.')) id!: string;
  @Field(() => Boolean, orElse(true, 'False unpins it.')) pinned?: boolean | null;
}

@ObjectType('RehearsedCall', doc('A call that only one side of a case made.'))
class RehearsedCallType {
  @Field(() => String, doc('Such as `tool.shop.refund`.')) uses!: string;
  @Field(() => String, doc('As JSON, or the start of that.')) arguments!: string;
}

@ObjectType('RehearsedDenial', doc('A call that the current snapshot would deny.'))
class RehearsedDenialType {
  @Field(() => String, doc('Such as `tool.shop.refund`.')) uses!: string;
  @Field(() => String, doc("The denial's code.")) code!: string;
  @Field(() => String, doc('Why.')) message!: string;
}

@ObjectType('RehearsalSide', doc('How a run went, when it was recorded or when it was rehearsed.'))
class SideType {
  @Field(() => String, maybe('As JSON, or the start of that. Null unless it succeeded.')) output!:
    string | null;
  @Field(() => RunErrorType, maybe('Why it failed.')) error!: RunErrorType | null;
  @Field(() => [RehearsedCallType], doc('The calls in which it differs from the other side.'))
  calls!: RehearsedCallType[];
  @Field(() => Float, doc('What its model calls cost, with a recorded answer at its recorded price.'))
  costUsd!: number;
  @Field(() => Float, doc('How long it took. A rehearsal waits for no recorded answer.')) durationMs!: number;
}

@ObjectType('RehearsalDetails', doc('What a case shows. It holds recorded data.'))
export class DetailsType {
  @Field(() => ID, doc('The recorded run.')) runId!: string;
  @Field(() => String, doc('The verdict in a sentence.')) reason!: string;
  @Field(() => SideType, doc('The run as it was.')) recorded!: SideType;
  @Field(() => SideType, maybe('The run on this version. Null if it was not played through.'))
  rehearsed!: SideType | null;
  @Field(() => [RehearsedDenialType], doc('Its calls that would now be denied.'))
  denials!: RehearsedDenialType[];
  @Field(() => String, doc('The end of what it printed.')) log!: string;
}

@ObjectType('RehearsalCase', doc('One run of a rehearsal.'))
export class CaseType {
  @Field(() => Verdict, doc('What came of it.')) verdict!: Verdict;
  @Field(() => Boolean, doc('Whether the run was pinned.')) pinned!: boolean;
  @Field(
    () => Boolean,
    doc('The run had failed, and this version takes it to its end, or past its last call.'),
  )
  mended!: boolean;
}

@ObjectType('Rehearsal', doc('Recorded runs, played again on a version with no side effect.'))
export class RehearsalType {
  @Field(() => ID, doc('Its id.')) id!: string;
  @Field(() => Boolean, doc("Whether it was the last stage of the version's deploy.")) atDeploy!: boolean;
  @Field(() => Float, maybe('The cap on live models, if it has those.')) maxCostUsd!: number | null;
  @Field(() => Float, doc('What live models have cost, in US dollars.')) spentUsd!: number;
  @Field(() => String, doc('The key or service that started it.')) createdBy!: string;
  @Field(() => Date, doc('When it was started.')) createdAt!: Date;
  @Field(() => Date, maybe('When it ended.')) finishedAt!: Date | null;
}

@ObjectType(doc('The result of starting a rehearsal.'))
export class RehearsalPayload extends Payload {
  @Field(() => RehearsalType, maybe('The rehearsal.')) rehearsal?: RehearsalType | null;
}
