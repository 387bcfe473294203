import { ArgsType, Field, Int, ObjectType, registerEnumType } from '@nestjs/graphql';
import { doc, JsonScalar, maybe } from '../../platform/index.js';
import { ChangeKind } from './diff.js';

registerEnumType(ChangeKind, { name: 'DiffChange', description: 'How a part differs between two versions.' });

@ArgsType()
export class DiffArgs {
  @Field(() => Int, doc("The first version's number, or 0 for nothing at all.")) from!: number;
  @Field(() => Int, doc("The second version's number.")) to!: number;
}

@ObjectType({ isAbstract: true })
class PartDiff {
  @Field(() => ChangeKind, doc('How it differs.')) change!: ChangeKind;
}

@ObjectType(doc('A file that differs.'))
export class FileDiff extends PartDiff {
  @Field(() => String, doc('Its path.')) path!: string;
  @Field(() => Boolean, doc('Whether either side is not text.')) binary!: boolean;
  @Field(() => Boolean, maybe('Its executable bit in the second version, if that differs.'))
  executable?: boolean;
  @Field(() => String, maybe('Its text in the first version.')) before!: string | null;
  @Field(() => String, maybe('Its text in the second version.')) after!: string | null;
}

@ObjectType(doc('A locked package that differs.'))
export class PackageDiff extends PartDiff {
  @Field(() => String, doc('Its name.')) name!: string;
  @Field(() => String, maybe('Its version in the first lock.')) before!: string | null;
  @Field(() => String, maybe('Its version in the second lock.')) after!: string | null;
}

@ObjectType(doc('A field of PARAMS that differs.'))
export class ParamDiff extends PartDiff {
  @Field(() => String, doc('Its name.')) name!: string;
  @Field(() => JsonScalar, maybe('Its declaration in the first version.')) before!: unknown;
  @Field(() => JsonScalar, maybe('Its declaration in the second version.')) after!: unknown;
}

@ObjectType(doc('What differs between two versions. Packages and PARAMS are compared when both have built.'))
export class VersionDiff {
  @Field(() => [FileDiff], doc('By path.')) files!: FileDiff[];
  @Field(() => [PackageDiff], doc('By name.')) packages!: PackageDiff[];
  @Field(() => [ParamDiff], doc('By name.')) params!: ParamDiff[];
}
