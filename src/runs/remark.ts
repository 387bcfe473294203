import { Matches } from 'class-validator';

/** A person's few words that go on the record. PostgreSQL's text cannot hold a NUL. */
export const IsRemark = (): PropertyDecorator =>
  Matches(/^[^\0]{0,2000}$/, { message: '$property can have up to 2000 characters, and no NUL.' });
