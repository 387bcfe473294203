import { applyDecorators } from '@nestjs/common';
import { Field, InputType, Int, ObjectType } from '@nestjs/graphql';
import { IsInt, IsOptional, Length, Matches, MaxLength, Min } from 'class-validator';
import { AgentRef, AgentType } from '../agents/index.js';
import { doc, FileInput, maybe, NAME, NAME_RULE, orElse, Payload } from '../platform/index.js';
import { VersionType } from '../versions/index.js';
import { CanaryInput } from './canaries/canary.graphql.js';

const Remark = (description: string): PropertyDecorator =>
  applyDecorators(
    Field(() => String, maybe(description)),
    IsOptional(),
    MaxLength(1000),
    Matches(/^[^\0\p{Surrogate}]*$/u, { message: '$property must not hold a NUL or half a surrogate pair.' }),
  );

const ExpectedVersion = (): PropertyDecorator =>
  applyDecorators(
    Field(
      () => Int,
      maybe(
        "The agent's headVersion as you saw it, or 0 for none. VERSION_CONFLICT if there is a newer one, or it has been undone.",
      ),
    ),
    IsOptional(),
    IsInt(),
    Min(0),
  );

const IdempotencyKey = (): PropertyDecorator =>
  applyDecorators(
    Field(() => String, maybe('A repeat with the same key gets the first version, and saves none.')),
    IsOptional(),
    Length(1, 1000),
  );

@InputType({ isAbstract: true })
class SaveInput extends AgentRef {
  @Remark('A few words on what changed.') note?: string | null;
  @ExpectedVersion() expectedVersion?: number | null;

  @Field(
    () => String,
    maybe(
      'The single file that this edit began from, or an empty text for none. VERSION_CONFLICT if it has changed.',
    ),
  )
  expectedCode?: string | null;

  @IdempotencyKey() idempotencyKey?: string | null;
  @Field(() => Boolean, orElse(true, 'False skips the rehearsal on recent runs.')) rehearse?: boolean | null;
}

@InputType(doc("An agent's new entrypoint."))
export class AgentSaveInput extends SaveInput {
  @Field(() => String, doc('The whole of the entrypoint, whatever its name is.')) code!: string;
}

@InputType(doc("All of an agent's files."))
export class AgentDeployInput extends SaveInput {
  @Field(() => [FileInput], doc('The entrypoint, helper modules, data and requirements.'))
  files!: FileInput[];

  @Field(
    () => String,
    maybe(
      'The file that runs as the agent. Later deploys keep it. Default: agent.py or agent.ts, or else where the project says that it starts.',
    ),
  )
  entrypoint?: string | null;

  @Field(() => Boolean, orElse(true, 'False answers at once with the BUILDING version.')) wait?:
    boolean | null;
  @Field(() => Boolean, orElse(true, 'False stops at READY.')) activate?: boolean | null;
  @Field(() => Boolean, orElse(false, 'True resolves the requirements again, even if they are unchanged.'))
  upgrade?: boolean | null;

  @Field(
    () => CanaryInput,
    maybe('Sends this share of runs to the new version, then promotes or withdraws it by its failure rate.'),
  )
  canary?: CanaryInput | null;
}

@InputType({ isAbstract: true })
export class DecisionInput extends AgentRef {
  @Remark("Why, for the agent's history.") reason?: string | null;
}

@InputType({ isAbstract: true })
export class ServeInput extends DecisionInput {
  @Field(() => Boolean, orElse(false, 'Needed for a version that holds a revoked package.')) force?:
    boolean | null;
}

@InputType(doc('The version to serve again.'))
export class AgentRollbackInput extends ServeInput {
  @Field(() => Int, maybe('Its number. Without it, the older version that served last.')) versionNumber?:
    number | null;
  @ExpectedVersion() expectedVersion?: number | null;
}

@InputType(doc('The READY or CANARY version to serve.'))
export class AgentPromoteInput extends ServeInput {
  @Field(() => Int, doc('Its number.')) versionNumber!: number;
  @Field(() => Boolean, orElse(true, 'False promotes a version that crashed in its rehearsal.')) rehearse?:
    boolean | null;
  @Field(() => CanaryInput, maybe('Starts a canary of a READY version, in place of activating it.'))
  canary?: CanaryInput | null;
}

@InputType(doc("Another environment's version of an agent, to serve in this one."))
export class AgentPromoteFromInput extends DecisionInput {
  @Field(() => String, doc('The environment that has it.')) @Matches(NAME, NAME_RULE) from!: string;
  @Field(() => String, maybe('A key of that environment, with READ or DEPLOY. The admin needs none.'))
  fromKey?: string | null;
  @Field(() => Int, maybe('Its number there. Without it, the one that is serving there.')) versionNumber?:
    number | null;
  @Field(() => Boolean, orElse(true, 'False answers at once with the BUILDING version.')) wait?:
    boolean | null;
  @Field(() => Boolean, orElse(true, 'False stops at READY.')) activate?: boolean | null;
  @Field(() => Boolean, orElse(true, 'False skips the rehearsal on recent runs.')) rehearse?: boolean | null;
  @Field(() => CanaryInput, maybe('Starts a canary of it, in place of activating it.'))
  canary?: CanaryInput | null;
  @ExpectedVersion() expectedVersion?: number | null;
  @IdempotencyKey() idempotencyKey?: string | null;
}

@InputType(doc('The agent whose canary to withdraw.'))
export class CanaryWithdrawInput extends DecisionInput {
  @Field(() => Int, maybe("The candidate's number. With it, no other canary is withdrawn.")) versionNumber?:
    number | null;
}

@InputType(doc('The agent to archive.'))
export class AgentArchiveInput extends DecisionInput {
  @ExpectedVersion() expectedVersion?: number | null;
}

@InputType(doc('The archived agent to bring back.'))
export class AgentRestoreInput extends DecisionInput {}

@InputType(doc('The build to cancel.'))
export class BuildCancelInput extends AgentRef {
  @Field(() => Int, doc("Its version's number.")) versionNumber!: number;
}

@ObjectType(doc('The result of a save, or of another change to what an agent serves.'))
export class DeployPayload extends Payload {
  @Field(() => AgentType, maybe('The agent, as it stands afterwards.')) agent?: AgentType | null;
  @Field(() => VersionType, maybe('The version, also when it failed. Null after a legacy save.'))
  version?: VersionType | null;
  @Field(() => Boolean, doc('Whether the version went live.')) activated!: boolean;
  @Field(
    () => [String],
    doc(
      'What a rollback has ended, and what it has not undone, such as the state that later versions wrote.',
    ),
  )
  warnings!: string[];
}

@ObjectType('LockedPackage', doc('A package that a version was built with.'))
export class LockedPackageType {
  @Field(() => String, doc('Its normalised name.')) name!: string;
  @Field(() => String, doc('Its exact version.')) version!: string;
  @Field(() => String, doc("Its file's SHA-256.")) digest!: string;
}
