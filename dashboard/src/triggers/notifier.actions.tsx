import { Checkbox, Input, NativeSelect, Stack, TextInput } from '@mantine/core';
import { graphql } from '../api/graphql';
import { openAction } from '../ui/action';
import { editOf, OVERWRITE } from '../ui/edit';
import { sentence } from '../ui/format';
import { FORMATS, type Notifier } from './notifier';
import { NameField, RotateSecret } from './trigger';

const SET = graphql(`
  mutation NotifierSet($input: NotifierSetInput!) {
    notifierSet(input: $input) {
      secret
      userErrors {
        code
        message
        field
      }
    }
  }
`);
const TEST = graphql(`
  mutation NotifierTest($input: NotifierTestInput!) {
    notifierTest(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);
const DELETE = graphql(`
  mutation NotifierDelete($input: NotifierDeleteInput!) {
    notifierDelete(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);

const EVENTS: Notifier['events'] = [
  'APPROVAL_NEEDED',
  'QUESTION_ASKED',
  'RUN_SUCCEEDED',
  'RUN_FAILED',
  'DEPLOY_FAILED',
  'DEPLOY_WITHDRAWN',
  'SCHEDULE_FAILED',
];

export function openNotifier(environment: string, notifier?: Notifier): void {
  openAction({
    title: notifier ? `Edit ${notifier.name}` : 'New notifier',
    fields: (
      <>
        <NameField name={notifier?.name} />
        <TextInput
          name="url"
          label="URL"
          description={
            notifier?.paused
              ? 'The key that set it is revoked. Enter it again to resume.'
              : notifier && 'Leave it empty to keep the one that it has.'
          }
          required={!notifier}
        />
        <NativeSelect
          name="format"
          label="Format"
          data={[
            ...(notifier ? [] : [{ value: '', label: 'Whichever the address takes' }]),
            ...Object.entries(FORMATS).map(([value, label]) => ({ value, label })),
          ]}
          defaultValue={notifier?.format}
        />
        <Input.Wrapper label="Events" labelElement="div">
          <Stack gap="xs" mt={6}>
            {EVENTS.map((event) => (
              <Checkbox
                key={event}
                name="events"
                value={event}
                label={sentence(event)}
                defaultChecked={notifier?.events.includes(event) ?? event !== 'RUN_SUCCEEDED'}
              />
            ))}
          </Stack>
        </Input.Wrapper>
        {notifier && <RotateSecret />}
      </>
    ),
    overrides: [OVERWRITE],
    confirm: 'Save',
    mutation: SET,
    input: (answers) => ({
      environment,
      name: answers.text('name'),
      url: answers.optional('url'),
      rotateSecret: answers.checked('rotateSecret'),
      ...editOf(
        notifier,
        answers,
        {
          events: answers.all<(typeof EVENTS)[number]>('events'),
          format: answers.optional('format') as Notifier['format'] | undefined,
        },
        answers.optional('url') ? ['urlSetAt'] : [],
      ),
    }),
    reveal: ({ secret }) => ({ 'Signing secret': secret }),
  });
}

export function openTest(environment: string, { name, origin }: Notifier): void {
  openAction({
    title: `Test ${name}`,
    about: `A test message goes to ${origin}.`,
    confirm: 'Send',
    mutation: TEST,
    input: () => ({ environment, name }),
    done: 'It was delivered.',
  });
}

export function openDelete(environment: string, { id, name }: Notifier): void {
  openAction({
    title: `Delete ${name}`,
    about: 'It gets no more messages.',
    confirm: 'Delete',
    danger: true,
    mutation: DELETE,
    input: () => ({ environment, name, expected: { id } }),
  });
}
