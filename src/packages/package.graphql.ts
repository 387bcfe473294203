import { applyDecorators } from '@nestjs/common';
import { ArgsType, Field, ID, InputType, ObjectType } from '@nestjs/graphql';
import { ArrayMaxSize, IsEnum, IsOptional, Matches } from 'class-validator';
import { connectionOf, doc, FileInput, maybe, PageArgs, Payload } from '../platform/index.js';
import { Runtime } from '../runtimes/index.js';

@ObjectType('Package', doc('One file on the allowlist: a wheel or an npm tarball.'))
export class PackageType {
  @Field(() => ID, doc('Its id.')) id!: string;
  @Field(() => Runtime, doc('The runtime that it is for.')) runtime!: Runtime;
  @Field(() => String, doc('Its normalised name.')) name!: string;
  @Field(() => String, doc('Its version.')) version!: string;
  @Field(() => String, doc('The name of the file.')) file!: string;
  @Field(() => String, doc("The file's SHA-256.")) digest!: string;
  @Field(() => Date, doc('When it was first allowed.')) allowedAt!: Date;
  @Field(() => Date, maybe('When it was revoked.')) revokedAt!: Date | null;
}

export const PackageConnection = connectionOf(PackageType, 'Package');

@ArgsType()
export class PackagesArgs extends PageArgs {
  @Field(() => Runtime, maybe('Only this runtime.')) runtime?: Runtime | null;
  @Field(() => String, maybe('Only names that hold this text.')) search?: string | null;
}

const AreSpecs = (): PropertyDecorator =>
  applyDecorators(
    ArrayMaxSize(200),
    Matches(/^\P{Cc}{1,500}$/u, {
      each: true,
      message: 'Each spec must be one line of 1 to 500 characters.',
    }),
  );

@InputType({ isAbstract: true })
export class PackageSpecs {
  @Field(() => Runtime, doc('The runtime that they are for.')) @IsEnum(Runtime) runtime!: Runtime;

  @Field(() => [String], doc('As pip or npm takes them.'))
  @AreSpecs()
  specs!: string[];
}

@InputType(doc('Packages to allow, with everything that they need.'))
export class PackageAllowInput {
  @Field(() => Runtime, doc('The runtime that they are for.')) @IsEnum(Runtime) runtime!: Runtime;

  @Field(() => [String], maybe('As pip or npm takes them.')) @IsOptional() @AreSpecs() specs?:
    string[] | null;

  @Field(
    () => [FileInput],
    maybe("In place of specs, a project's files, which are read as a deploy reads them."),
  )
  files?: FileInput[] | null;

  @Field(
    () => String,
    maybe('The entrypoint among the files, if a deploy has to name it. A script may list its own packages.'),
  )
  entrypoint?: string | null;

  @Field(() => String, maybe('Any text, under which `packageAllowProgress` reports.')) progressId?:
    string | null;
}

@InputType(doc('A package to take off the allowlist.'))
export class PackageRevokeInput {
  @Field(() => Runtime, doc('The runtime that it is for.')) @IsEnum(Runtime) runtime!: Runtime;
  @Field(() => String, doc('Its name.')) name!: string;
  @Field(() => String, maybe('One version. Without it, all of them.')) version?: string | null;
}

@ObjectType(doc('The result of a change to the allowlist.'))
export class PackagePayload extends Payload {
  @Field(() => [PackageType], maybe('The files that it touched.')) packages?: PackageType[];
  @Field(() => [String], maybe('Why an older release was picked, or why one may not run.'))
  warnings?: string[];
}
