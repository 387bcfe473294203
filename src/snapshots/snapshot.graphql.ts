import { ArgsType, Field, ID, InputType, Int, ObjectType, registerEnumType } from '@nestjs/graphql';
import { InEnvironment } from '../access/index.js';
import { connectionOf, doc, FileInput, JsonScalar, maybe, orElse, Payload } from '../platform/index.js';
import type { Upload } from '../platform/storage/index.js';
import { Severity } from '../projects/index.js';

registerEnumType(Severity, {
  name: 'Severity',
  description: 'How much care a change needs.',
  valuesMap: {
    LOW: doc('It provably only narrows, or only describes.'),
    MEDIUM: doc('Another model, or reworded instructions.'),
    HIGH: doc('Everything else. Applying it takes acceptRisks.'),
  },
});

@ObjectType('Snapshot', doc('An immutable record of what the runs of an environment may do.'))
export class SnapshotType {
  @Field(() => String, doc('The SHA-256 of its content.')) digest!: string;
  @Field(() => String, doc('How it is encoded.')) formatVersion!: string;
  @Field(() => String, doc('What compiled it.')) compilerVersion!: string;
  @Field(() => String, doc('The environment that it was resolved for.')) environment!: string;
  @Field(() => String, doc('The SHA-256 of its graph.')) graphDigest!: string;
  @Field(() => String, doc('The SHA-256 of its manifest.')) manifestDigest!: string;
  @Field(() => String, maybe('The SHA-256 of its schema files. Null when it has none.')) schemaBundleDigest!:
    string | null;
}

@ObjectType('SnapshotChange', doc("One change of an environment's current snapshot."))
export class SnapshotChangeType {
  @Field(() => ID, doc('Its id.')) id!: string;
  @Field(() => String, doc('The key or service that made it.')) actor!: string;
  @Field(() => Date, doc('When it happened.')) createdAt!: Date;
  @Field(() => String, doc('The snapshot that became current.')) digest!: string;
  @Field(() => String, maybe('The one that was current before.')) previousDigest!: string | null;
  @Field(() => Boolean, doc('True when it came from snapshotRestore, and not from files.'))
  restored!: boolean;
  @Field(() => Int, doc('How many HIGH risks were accepted.')) highRisks!: number;
}

export const SnapshotChangeConnection = connectionOf(SnapshotChangeType, 'SnapshotChange');

@ObjectType('Risk', doc('One change between two snapshots.'))
export class RiskType {
  @Field(() => Severity, doc('How much care it needs.')) severity!: Severity;
  @Field(() => String, doc('What it touches, such as "grant", "budget" or "schema".')) category!: string;
  @Field(() => String, doc('The change, in a sentence.')) message!: string;
  @Field(() => String, doc('Such as `Agent "triage"`.')) resource!: string;
  @Field(() => String, doc('The field, with dots between its keys. Empty for the resource as a whole.'))
  path!: string;
  @Field(() => JsonScalar, maybe('The value that goes.')) before?: unknown;
  @Field(() => JsonScalar, maybe('The value that comes.')) after?: unknown;
}

@ArgsType()
export class SnapshotArgs extends InEnvironment {
  @Field(() => String, doc('Its digest, or 8 or more of the first characters.')) digest!: string;
}

@InputType({ isAbstract: true })
export class Consent extends InEnvironment {
  @Field(
    () => String,
    maybe('Refuses with STALE_PLAN unless this snapshot is still the current one. "" expects none.'),
  )
  expectedDigest?: string | null;

  @Field(
    () => Boolean,
    orElse(false, 'Needed for a change with a HIGH risk; without it, the answer is RISK_NOT_ACCEPTED.'),
  )
  acceptRisks?: boolean | null;
}

@InputType(doc('A project to plan or apply.'))
export class SnapshotInput extends Consent {
  @Field(() => [FileInput], doc('project.yaml, all that it imports, and the schema files.')) files!: Upload[];
}

@InputType(doc('An earlier snapshot to make current again.'))
export class SnapshotRestoreInput extends Consent {
  @Field(() => String, doc('Its digest, or 8 or more of the first characters.')) digest!: string;
  @Field(() => Boolean, orElse(false, 'True gives the risks, and changes nothing.')) dryRun?: boolean | null;
}

@ObjectType(doc('What a project does, or would do, to an environment.'))
export class SnapshotPayload extends Payload {
  @Field(() => String, maybe('The snapshot that it makes.')) digest?: string;
  @Field(() => String, maybe('The snapshot that it was compared with. Pass it as expectedDigest.'))
  previousDigest?: string | null;
  @Field(() => [RiskType], doc('Each change from that one.')) risks!: RiskType[];
  @Field(() => [String], doc('What is allowed, but may be a mistake.')) warnings!: string[];
}
