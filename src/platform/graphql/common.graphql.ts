import type { Type } from '@nestjs/common';
import { ArgsType, Field, InputType, Int, ObjectType } from '@nestjs/graphql';
import { GraphQLScalarType } from 'graphql';
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE, type Page, type PageRequest } from '../database/page.js';
import { DomainError, MachineFault, type Fault } from '../errors.js';
import type { Upload } from '../storage/uploads.js';
import { doc, maybe, orElse } from './fields.js';

export const JsonScalar = new GraphQLScalarType({ name: 'JSON', description: 'Any JSON value.' });

@ObjectType(doc('Something that the caller can mend.'))
export class UserError implements Fault {
  @Field(() => String, doc('A stable name for this kind of fault.')) code!: string;
  @Field(() => String, doc('What is wrong, and how to mend it.')) message!: string;
  @Field(() => String, maybe('The param, package or input field at fault.')) field?: string;
  @Field(() => String, maybe('The file at fault.')) file?: string;
  @Field(() => Int, maybe('The line in that file, counted from 1.')) line?: number;
}

@ObjectType({ isAbstract: true })
export class Payload {
  @Field(() => [UserError], doc('Empty when the mutation succeeded.')) userErrors!: readonly Fault[];
}

/** Runs a mutation's work, and turns a `DomainError` or a `MachineFault` into `userErrors`. */
export async function toPayload<T extends object>(
  work: () => Promise<T | undefined>,
): Promise<Partial<T> & Payload> {
  try {
    const done: Partial<T> = (await work()) ?? {};
    return { userErrors: [], ...done };
  } catch (error) {
    if (!(error instanceof DomainError || error instanceof MachineFault)) throw error;
    const { code, message } = error;
    return { userErrors: 'faults' in error ? error.faults : [{ code, message }] } as Partial<T> & Payload;
  }
}

@InputType(doc('One file of an upload.'))
export class FileInput implements Upload {
  @Field(() => String, doc('Relative, with / or \\ between its parts.')) path!: string;
  @Field(() => String, doc('The text, or the bytes in base64.')) content!: string;
  @Field(() => Boolean, orElse(false, 'Whether the content is base64.')) base64?: boolean | null;
  @Field(
    () => Boolean,
    maybe(
      "Whether an agent's run can start it as a program. Unless given, it stays as it is in the serving version.",
    ),
  )
  executable?: boolean | null;
}

@ArgsType()
export class PageArgs implements PageRequest {
  @Field(() => Int, maybe(`How many items: ${DEFAULT_PAGE_SIZE} unless given, and ${MAX_PAGE_SIZE} at most.`))
  first?: number | null;

  @Field(() => String, maybe('The endCursor of the page before.')) after?: string | null;
}

@ObjectType(doc('Where a page ends.'))
export class PageInfo {
  @Field(() => Boolean, doc('Whether more items follow.')) hasNextPage!: boolean;
  @Field(() => String, maybe('Pass it as `after` for the next page.')) endCursor!: string | null;
}

export function connectionOf<T>(node: Type<T>, name: string): Type<Page<T>> {
  @ObjectType(`${name}Connection`, doc(`A page of ${name} items.`))
  class Connection {
    @Field(() => [node], doc('The items on this page.')) nodes!: T[];
    @Field(() => PageInfo, doc('Where this page ends.')) pageInfo!: PageInfo;
  }
  return Connection;
}
