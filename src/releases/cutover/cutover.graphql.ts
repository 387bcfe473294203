import { Field, InputType, ObjectType } from '@nestjs/graphql';
import { FlagType } from '../../flags/index.js';
import { PackageSpecs } from '../../packages/index.js';
import { doc, JsonScalar, maybe, orElse, Payload } from '../../platform/index.js';

@InputType(doc("A flag's new value."))
export class FlagSetInput {
  @Field(() => String, doc("The flag's name.")) name!: string;
  @Field(() => Boolean, doc('On or off.')) enabled!: boolean;
  @Field(() => Boolean, orElse(false, 'Turns it off even if some agents then cannot run.')) force?:
    boolean | null;
}

@ObjectType(doc('The result of a flip.'))
export class FlagPayload extends Payload {
  @Field(() => FlagType, maybe('The flag.')) flag?: FlagType;
}

@InputType(doc('The allowed packages that every single-file run gets. An empty list gives none.'))
export class SingleFilePackagesSetInput extends PackageSpecs {
  @Field(
    () => JsonScalar,
    maybe('`{ specs }`, as you last read them. Refuses with EDIT_CONFLICT if they differ.'),
  )
  expected?: unknown;
}

@ObjectType(doc('The result of a change to the single-file packages.'))
export class SingleFilePackagesPayload extends Payload {
  @Field(() => [String], maybe('The specs that now hold.')) specs?: string[];
}
