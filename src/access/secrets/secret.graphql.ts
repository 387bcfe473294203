import { Field, InputType, Int, ObjectType } from '@nestjs/graphql';
import { Matches, MaxLength } from 'class-validator';
import {
  connectionOf,
  CREATE_DOC,
  doc,
  EXPECTED_DOC,
  JsonScalar,
  maybe,
  orElse,
  Payload,
} from '../../platform/index.js';
import { InEnvironment } from '../environments/environment.graphql.js';
import { SECRET_NAME } from './secret.entity.js';

const MAX_VALUE_LENGTH = 65_536;
const MAX_FILE_LENGTH = 2 ** 20;
/** A shorter value would match all over ordinary text, and masking it would garble every answer. */
export const MASKABLE = /\S.{2,}\S/su;

@ObjectType('Secret', doc('A value that the gateway puts in place of `env:NAME`. It cannot be read back.'))
export class SecretType {
  @Field(() => String, doc('What follows `env:` in a reference.')) name!: string;
  @Field(() => String, doc('The key or service that last set it.')) updatedBy!: string;
  @Field(() => Date, doc('When it was last set.')) updatedAt!: Date;
  @Field(() => Boolean, doc('False when this server cannot decrypt it.')) readable!: boolean;
}

export const SecretConnection = connectionOf(SecretType, 'Secret');

@InputType(doc('The secret to delete.'))
export class SecretDeleteInput extends InEnvironment {
  @Field(() => String, doc('Its name, as in `env:NAME`.'))
  @Matches(SECRET_NAME, {
    message: 'name must be up to 128 letters, digits or "_", and not start with a digit.',
  })
  name!: string;

  @Field(() => JsonScalar, maybe(EXPECTED_DOC)) expected?: unknown;
}

@InputType(doc('A secret to store or replace.'))
export class SecretSetInput extends SecretDeleteInput {
  @Field(() => String, doc('Its value.'))
  @MaxLength(MAX_VALUE_LENGTH, { message: `value must have ${MAX_VALUE_LENGTH} characters at most.` })
  @Matches(MASKABLE, {
    message:
      'value needs 4 characters or more, so that it can be masked. Write a shorter one in the project.',
  })
  @Matches(/^\P{Surrogate}*$/u, { message: 'value holds half of a surrogate pair.' })
  value!: string;

  @Field(
    () => Boolean,
    orElse(false, 'Needed for a value that looks like a NAME=value line, or is in quotes.'),
  )
  verbatim?: boolean | null;

  @Field(() => Boolean, orElse(false, CREATE_DOC)) create?: boolean | null;
}

@InputType(doc('Secrets to store or replace, all of them or none.'))
export class SecretsImportInput extends InEnvironment {
  @Field(() => String, doc('The text of a `.env` file.'))
  @MaxLength(MAX_FILE_LENGTH, { message: `text must have ${MAX_FILE_LENGTH} characters at most.` })
  text!: string;

  @Field(() => Boolean, orElse(false, 'Refuses with NAME_TAKEN, and stores nothing, if any of them exists.'))
  create?: boolean | null;
}

@ObjectType(doc('The result of an import, by name.'))
export class SecretsImportPayload extends Payload {
  @Field(() => [String], doc('The secrets that are new.')) added!: string[];
  @Field(() => [String], doc('The secrets that existed, and now have the value from the file.'))
  replaced!: string[];
  @Field(() => [String], doc('Not stored, because a value under 4 characters cannot be masked.'))
  skipped!: string[];
}

@ObjectType(doc('The result of a change to a secret.'))
export class SecretPayload extends Payload {}

@ObjectType(doc('The result of encrypting the secrets again.'))
export class SecretsRotatePayload extends Payload {
  @Field(() => Int, doc('How many secrets were moved to the current key.')) rotated!: number;
  @Field(() => [String], doc('The ones that this server cannot decrypt, as environment/NAME.'))
  unreadable!: string[];
}
