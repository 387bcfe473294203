import { Text, TextInput } from '@mantine/core';
import { modals } from '@mantine/modals';
import { notifications } from '@mantine/notifications';
import { useMutation } from '@tanstack/react-query';
import type { ReactElement } from 'react';
import type { ParamField } from '../../../src/versions/params/field';
import { mutate } from '../api/client';
import { graphql } from '../api/graphql';
import { useFields } from '../runs/form/use-fields';
import { Answers } from '../ui/action';
import { DialogForm } from '../ui/dialog-form';
import { Problem } from '../ui/states';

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
  modals.open({
    title: 'Answer the question',
    closeOnClickOutside: false,
    children: <AnswerForm {...question} />,
  });
}

function AnswerForm({ id, description, fields }: Question): ReactElement {
  const { inputs, check, filledIn } = useFields(fields as ParamField[]);
  const sending = useMutation({
    mutationFn: (form: FormData) =>
      mutate(ANSWER, { id, answer: filledIn(), comment: new Answers(form).optional('comment') }),
    onSuccess: () => {
      modals.closeAll();
      notifications.show({ color: 'teal', message: 'The question was answered.' });
    },
  });
  return (
    <DialogForm
      confirm="Send the answer"
      busy={sending.isPending}
      noValidate
      onSubmit={(form) => check() && sending.mutate(form)}
    >
      <Text size="sm" className="prose">
        {description}
      </Text>
      {inputs}
      <TextInput name="comment" label="Comment" description="For the record. The agent does not get it." />
      <Problem error={sending.error} />
    </DialogForm>
  );
}
