import { graphql, type RunStatus } from '../api/graphql';
import { openAction } from '../ui/action';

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
const REPEAT = graphql(`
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
    about: `${first}A new run gets the same params, on the current version and snapshot. It makes its calls anew.`,
    confirm: 'Start the run',
    mutation: REPEAT,
    input: () => ({ id }),
    after: ({ run }) => run && started(run.id),
  });
}
