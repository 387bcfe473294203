import { Text, TextInput } from '@mantine/core';
import type { ReactElement } from 'react';
import type { ParamField } from '../../../src/versions/params/field';
import { graphql } from '../api/graphql';
import { useFields } from '../runs/form/use-fields';
import { Answers } from '../ui/action';
import { openDialog } from '../ui/dialog';
import { DialogForm } from '../ui/dialog-form';
import { useChange } from '../ui/use-change';

const ANSWER = graphql(`
  mutation Answer($input: QuestionAnswerInput!) {
    questionAnswer(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);

interface Question {
  id: string;
  description: string;
  fields: unknown;
}

/** The dialog repeats the question: the inbox is live, and may have moved under the pointer. */
export function openAnswer(question: Question): void {
  openDialog({
    title: 'Answer the question',
    children: <AnswerForm {...question} />,
  });
}

function AnswerForm({ id, description, fields }: Question): ReactElement {
  const { inputs, check, filledIn } = useFields(fields as ParamField[]);
  const change = useChange(ANSWER, { done: 'The question was answered.' });
  const send = (answers: Answers): void =>
    change.send(() => ({ id, answer: filledIn(), comment: answers.optional('comment') }));
  return (
    <DialogForm
      confirm="Send the answer"
      busy={change.busy}
      error={change.error}
      noValidate
      onSubmit={(form) => check() && send(new Answers(form))}
    >
      <Text size="sm" className="prose">
        {description}
      </Text>
      {inputs}
      <TextInput name="comment" label="Comment" description="For the record. The agent does not get it." />
    </DialogForm>
  );
}
