import { ArgsType, Field, ID, Int, ObjectType, registerEnumType } from '@nestjs/graphql';
import { connectionOf, doc, JsonScalar, maybe, orElse, PageArgs } from '../platform/index.js';
import { DeployStage } from './deploy-failure.js';
import { VersionStatus } from './version.entity.js';

registerEnumType(DeployStage, { name: 'DeployStage', description: 'The steps of a deploy, in order.' });
registerEnumType(VersionStatus, {
  name: 'VersionStatus',
  description: 'Where a version stands.',
  valuesMap: {
    READY: doc('Built, and can still go live.'),
    CANARY: doc('The candidate of a running canary: it gets a share of new runs.'),
    SUPERSEDED: doc(
      'Built, and withdrawn or passed by a later activation or a rollback. It can be rolled back to.',
    ),
  },
});

@ObjectType('Version', doc("An agent's files at one save. They never change."))
export class VersionType {
  @Field(() => ID, doc('Its id.')) id!: string;
  @Field(() => Int, doc('Counted per agent, from 1.')) number!: number;
  @Field(() => VersionStatus, doc('Where it stands.')) status!: VersionStatus;
  @Field(
    () => DeployStage,
    maybe('How far its build has come, once it has printed something. Null after it.'),
  )
  stage!: DeployStage | null;
  @Field(() => Boolean, doc("Adopted from the agent's single file. It has no image.")) legacy!: boolean;
  @Field(
    () => String,
    maybe(
      'The interpreter, layer and code that its build made. Null again once retention has collected them.',
    ),
  )
  imageRef!: string | null;
  @Field(() => String, doc('The file that runs as the agent.')) entrypoint!: string;
  @Field(() => JsonScalar, maybe('Its PARAMS. Null when it takes any object.')) paramsSchema!: unknown;
  @Field(() => String, maybe('What its author said about it.')) note!: string | null;
  @Field(() => String, doc('The key or service that saved it.')) createdBy!: string;
  @Field(() => Date, doc('When it was saved.')) createdAt!: Date;
  @Field(() => Date, maybe('When its build ended.')) finishedAt!: Date | null;
  @Field(() => Date, maybe('When it first went live.')) activatedAt!: Date | null;
}

export const VersionConnection = connectionOf(VersionType, 'Version');

@ArgsType()
export class VersionsArgs extends PageArgs {
  @Field(
    () => Boolean,
    orElse(false, 'True lists only what a rollback would end: BUILDING, READY and CANARY.'),
  )
  pending?: boolean | null;
}

@ObjectType(doc('One file of a version.'))
export class VersionFile {
  @Field(() => String, doc('Relative, with / between its parts.')) path!: string;
  @Field(() => String, doc('The text, or the bytes in base64.')) content!: string;
  @Field(() => Boolean, doc('Whether the content is base64.')) base64!: boolean;
  @Field(() => Boolean, doc('Whether a run can start it as a program.')) executable!: boolean;
}

@ObjectType(
  doc('A Python module that a warm sandbox could not load ahead, so that each run loads it by itself.'),
)
export class ModuleLeftToRuns {
  @Field(() => String, doc('Its full name.')) module!: string;
  @Field(() => String, doc('Why, as a sentence.')) reason!: string;
}

@ObjectType('BuildProgress', doc('News of a build.'))
export class BuildProgressType {
  @Field(() => VersionType, doc('The version as it stands now.')) version!: VersionType;
  @Field(() => String, doc('What the build printed since the last report.')) log!: string;
}
