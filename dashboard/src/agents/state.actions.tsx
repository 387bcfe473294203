import { Stack } from '@mantine/core';
import type { ReactElement } from 'react';
import { graphql } from '../api/graphql';
import { useData } from '../api/hooks';
import { JsonPane } from '../code/json-view';
import { openAction } from '../ui/action';
import { openDialog } from '../ui/dialog';
import { Loaded } from '../ui/states';
import { Dim } from '../ui/text';
import type { AgentRef } from './current-agent';

/** An agent's own state, or that of one of its sessions. */
export interface StateRef extends AgentRef {
  session: string | null;
}

const VALUE = graphql(`
  query StateValue($environment: String, $agent: String!, $session: String, $key: String!) {
    state(environment: $environment, agent: $agent, session: $session, key: $key, first: 1) {
      nodes {
        value
      }
    }
  }
`);
const CLEAR = graphql(`
  mutation StateClear($input: StateClearInput!) {
    stateClear(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);

export function openValue(ref: StateRef, key: string): void {
  openDialog({
    title: <span className="prose">{key}</span>,
    size: 'xl',
    children: <Value {...ref} name={key} />,
  });
}

function Value({ name: key, ...ref }: StateRef & { name: string }): ReactElement {
  return (
    <Stack>
      <Loaded from={useData(VALUE, { ...ref, key }, { once: true })}>
        {({
          state: {
            nodes: [entry],
          },
        }) =>
          entry ? <JsonPane title="Value" value={entry.value} /> : <Dim>This key has been deleted.</Dim>
        }
      </Loaded>
    </Stack>
  );
}

export function openClear(ref: StateRef, which: { key?: string; prefix?: string | null }): void {
  const { key, prefix } = which;
  const keys = key === undefined ? `every key${prefix ? ` that begins with "${prefix}"` : ''}` : `"${key}"`;
  const owner = ref.session === null ? ref.agent : `session "${ref.session}" of ${ref.agent}`;
  openAction({
    title: key === undefined ? 'Clear the state' : 'Delete a key',
    about: (
      <span className="prose">{`This deletes ${keys} from the state of ${owner}, and cannot be undone.`}</span>
    ),
    confirm: 'Delete',
    danger: true,
    mutation: CLEAR,
    input: () => ({ ...ref, ...which }),
  });
}
