import { Field, InputType, Int, ObjectType } from '@nestjs/graphql';
import { IsOptional, MaxLength } from 'class-validator';
import { AgentRef, AgentType } from '../agents/index.js';
import { doc, FileInput, maybe, orElse, Payload } from '../platform/index.js';
import { VersionType } from '../versions/index.js';

@InputType({ isAbstract: true })
class SaveInput extends AgentRef {
  @Field(() => String, maybe('A few words on what changed.')) @IsOptional() @MaxLength(1000) note?:
    string | null;
}

@InputType(doc("An agent's new entrypoint."))
export class AgentSaveInput extends SaveInput {
  @Field(() => String, doc('The whole of agent.py or agent.ts.')) code!: string;
}

@InputType(doc("All of an agent's files."))
export class AgentDeployInput extends SaveInput {
  @Field(() => [FileInput], doc('The entrypoint, helper modules, data and requirements.'))
  files!: FileInput[];
  @Field(() => Boolean, orElse(true, 'False answers at once with the BUILDING version.')) wait?:
    boolean | null;
  @Field(() => Boolean, orElse(true, 'False stops at READY.')) activate?: boolean | null;
  @Field(() => Boolean, orElse(false, 'True resolves the requirements again, even if they are unchanged.'))
  upgrade?: boolean | null;
}

@InputType(doc('The version to serve again.'))
export class AgentRollbackInput extends AgentRef {
  @Field(() => Int, doc('Its number.')) versionNumber!: number;
  @Field(() => Boolean, orElse(false, 'Needed for a version that holds a revoked package.')) force?:
    boolean | null;
  @Field(() => String, maybe("Why, for the agent's history.")) @IsOptional() @MaxLength(1000) reason?:
    string | null;
}

@ObjectType(doc('The result of a save, a deploy or a rollback.'))
export class DeployPayload extends Payload {
  @Field(() => AgentType, maybe('The agent, as it stands afterwards.')) agent?: AgentType | null;
  @Field(() => VersionType, maybe('The version, also when it failed. Null after a legacy save.'))
  version?: VersionType | null;
  @Field(() => Boolean, doc('Whether the version went live.')) activated!: boolean;
}

@ObjectType('LockedPackage', doc('A package that a version was built with.'))
export class LockedPackageType {
  @Field(() => String, doc('Its normalised name.')) name!: string;
  @Field(() => String, doc('Its exact version.')) version!: string;
  @Field(() => String, doc("Its file's SHA-256.")) digest!: string;
}
