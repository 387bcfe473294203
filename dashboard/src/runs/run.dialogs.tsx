import { TextInput } from '@mantine/core';
import { graphql, type RunStatus } from '../api/graphql';
import { openAction } from '../ui/action';
import { JsonField } from '../ui/json-field';

const CANCEL = graphql(`
  mutation RunCancel($input: RunCancelInput!) {
    runCancel(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);
export const REPEAT = graphql(`
  mutation RunRepeat($input: RunRepeatInput!) {
    runRepeat(input: $input) {
      run {
        id
      }
      userErrors {
        code
        message
      }
    }
  }
`);
const SIGNAL = graphql(`
  mutation RunSignal($input: RunSignalInput!) {
    runSignal(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);

export function openSignal(id: string, name = ''): void {
  openAction({
    title: 'Send a signal',
    about: 'The run takes it at its next wait for this name. One that comes early is kept.',
    fields: (
      <>
        <TextInput
          name="name"
          label="Name"
          defaultValue={name}
          required
          data-autofocus={!name || undefined}
        />
        <JsonField
          name="payload"
          label="Payload"
          description="Any JSON, which the wait returns."
          placeholder="null"
          data-autofocus
        />
      </>
    ),
    confirm: 'Send',
    mutation: SIGNAL,
    input: (answers) => ({
      id,
      name: answers.text('name'),
      payload: answers.json('payload'),
    }),
    done: 'The signal was sent.',
  });
}

export function openCancel(id: string): void {
  openAction({
    title: 'Cancel this run',
    about: 'Its processes end at once. Calls that it has already made are not undone.',
    confirm: 'End the run',
    danger: true,
    mutation: CANCEL,
    input: () => ({ id }),
  });
}

export function openRunAgain(
  { id, status }: { id: string; status: RunStatus },
  started: (id: string) => unknown,
): void {
  const first = status === 'SUSPENDED' ? 'This run is cancelled. ' : '';
  openAction({
    title: 'Run again',
    about: `${first}A new run gets the same params, on the current version and snapshot. It makes its calls anew, so their side effects happen again.`,
    confirm: 'Start the run',
    mutation: REPEAT,
    input: () => ({ id }),
    after: ({ run }) => run && started(run.id),
  });
}
