import { ArgsType, Field, Int, ObjectType, registerEnumType } from '@nestjs/graphql';
import { connectionOf, doc, JsonScalar, orElse } from '../../platform/index.js';
import { EntryType } from './entry.js';
import { BODY_PREVIEW_BYTES } from './journal.store.js';

registerEnumType(EntryType, {
  name: 'JournalEntryType',
  description: 'What a journal entry records.',
  valuesMap: {
    CALL: doc('A call is about to be sent.'),
    RESULT: doc('What came of a call.'),
    DENIAL: doc('A call was refused.'),
    APPROVAL: doc('A call needs approval.'),
    DECISION: doc('An approval was decided, or timed out.'),
    STEP: doc('A step finished.'),
  },
});

@ObjectType('JournalEntry', doc("One record in a run's journal."))
export class JournalEntryType {
  @Field(() => Int, doc('Its place in the journal, from 1.')) position!: number;
  @Field(() => Int, doc('The attempt that it belongs to.')) attempt!: number;
  @Field(() => EntryType, doc('What it records.')) type!: EntryType;
  @Field(() => JsonScalar, doc('Such as the status, error, usage and cost of a result.')) detail!: object;
  @Field(
    () => String,
    doc(`The arguments, the answer or the step's value, as text: the first ${BODY_PREVIEW_BYTES} bytes.`),
  )
  body!: string;

  @Field(() => Int, doc('The size of the whole body, which `Run.journalBody` gives.')) bodyBytes!: number;
  @Field(() => Date, doc('When it was written.')) createdAt!: Date;
}

export const JournalEntryConnection = connectionOf(JournalEntryType, 'JournalEntry');

@ArgsType()
export class JournalBodyArgs {
  @Field(() => Int, doc("The entry's position.")) position!: number;
  @Field(() => Boolean, orElse(false, 'True gives the bytes in base64.')) base64?: boolean | null;
}
