import { ArgsType, Field, ID, InputType, Int, ObjectType, registerEnumType } from '@nestjs/graphql';
import { IsOptional, Length, Matches } from 'class-validator';
import { EnvironmentPageArgs, InEnvironment } from '../access/index.js';
import { connectionOf, doc, JsonScalar, maybe, orElse, Payload } from '../platform/index.js';
import { RunStatus } from './run.entity.js';

registerEnumType(RunStatus, { name: 'RunStatus', description: 'Where a run stands.' });

@ObjectType('RunError', doc('Why a run failed.'))
export class RunErrorType {
  @Field(
    () => String,
    doc("Such as AGENT_ERROR or TIMEOUT. PLATFORM_ERROR is Pawl's fault, not the agent's."),
  )
  code!: string;

  @Field(() => String, doc('What happened.')) message!: string;
}

@ObjectType('Run', doc('One execution, bound at dispatch to the code that it runs.'))
export class RunType {
  @Field(() => ID, doc('Its id.')) id!: string;
  @Field(() => String, doc('The environment that owns it.')) environment!: string;
  @Field(() => RunStatus, doc('Where it stands.')) status!: RunStatus;
  @Field(() => String, maybe('The workflow that it runs, or that it is a step of.')) workflow!: string | null;
  @Field(() => String, maybe("The id of the workflow's step that it carries out.")) step!: string | null;
  @Field(() => String, maybe('The session that it belongs to.')) session!: string | null;
  @Field(() => Boolean, doc('Whether it has not had its turn in its session yet.')) waitsForSession!: boolean;
  @Field(() => Int, doc('How many times a worker has started it, which it also does after a wait.'))
  attempt!: number;
  @Field(() => Boolean, doc('Whether every deploy of its agent rehearses it.')) pinned!: boolean;
  @Field(
    () => Boolean,
    doc(
      "Whether it ran on its author's machine, or is below such a run. No statistic counts it, and its state was a copy.",
    ),
  )
  local!: boolean;

  @Field(() => RunErrorType, maybe('Why it failed.')) error!: RunErrorType | null;
  @Field(() => String, doc('The key or service that dispatched it.')) createdBy!: string;
  @Field(() => Date, doc('When it was dispatched.')) createdAt!: Date;
  @Field(() => Date, maybe('When a worker first took it.')) startedAt!: Date | null;
  @Field(() => Date, maybe('When it ended.')) finishedAt!: Date | null;
}

export const RunConnection = connectionOf(RunType, 'Run');

@ObjectType('LogChunk', doc("A piece of a run's log."))
export class LogChunkType {
  @Field(() => Int, doc('Pass it as `after` to go on from here.')) position!: number;
  @Field(() => String, doc('The text. It may end in the middle of a line.')) text!: string;
}

@ArgsType()
export class RunsArgs extends EnvironmentPageArgs {
  @Field(() => String, maybe("Only this agent's runs.")) agent?: string | null;
  @Field(() => Int, maybe('Only the runs of this version of the agent.')) versionNumber?: number | null;
  @Field(() => String, maybe("Only this workflow's runs, without their children.")) workflow?: string | null;
  @Field(() => String, maybe('Only the runs of this session of the agent.')) session?: string | null;
  @Field(() => ID, maybe("Only this run's children.")) parentId?: string | null;
  @Field(() => RunStatus, maybe('Only runs with this status.')) status?: RunStatus | null;
  @Field(() => Date, maybe('Only runs that were dispatched at this time or later.')) since?: Date | null;
  @Field(() => Date, maybe('Only runs that were dispatched before this time.')) until?: Date | null;

  @Field(
    () => String,
    maybe("A run's id or its last 8 characters, or words that are all in a run's params, error or session."),
  )
  @IsOptional()
  @Length(0, 500)
  search?: string | null;
}

@InputType(doc('A run to start.'))
export class RunDispatchInput extends InEnvironment {
  @Field(() => String, maybe("The agent's name.")) agent?: string | null;
  @Field(() => String, maybe('Or the name of a workflow in the current snapshot.')) workflow?: string | null;
  @Field(
    () => JsonScalar,
    maybe('An object, checked against the PARAMS and the input schema that the run binds.'),
  )
  params?: unknown;

  @Field(() => String, maybe('A repeat with the same key and params gets the first run, and starts none.'))
  @IsOptional()
  @Length(1, 1000)
  idempotencyKey?: string | null;

  @Field(() => Int, maybe('Runs this built version, whichever one is serving. Needs DEPLOY as well.'))
  versionNumber?: number | null;

  @Field(() => String, maybe('During a canary, runs with the same key get the same version.'))
  @IsOptional()
  @Length(1, 1000)
  stickyKey?: string | null;

  @Field(
    () => String,
    maybe("An agent's runs with the same session go one at a time, in order, and share its state."),
  )
  @IsOptional()
  @Length(1, 200)
  @Matches(/^[^\p{Cc}\p{Cs}]*$/u, {
    message: '$property must not hold a control character or half a surrogate pair.',
  })
  session?: string | null;

  @Field(
    () => Boolean,
    orElse(false, 'True answers once the run has ended, is suspended, or is queued behind a suspended turn.'),
  )
  wait?: boolean | null;
}

@InputType(doc('The run to cancel.'))
export class RunCancelInput {
  @Field(() => ID, doc('Its id.')) id!: string;
}

@ObjectType(doc('The result of a change to a run.'))
export class RunPayload extends Payload {
  @Field(() => RunType, maybe('The run.')) run?: RunType;
}

@InputType(doc('The run to start anew.'))
export class RunRepeatInput {
  @Field(() => ID, doc('Its id.')) id!: string;
}
