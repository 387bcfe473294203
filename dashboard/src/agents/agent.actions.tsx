import { TextInput } from '@mantine/core';
import { graphql, type Runtime } from '../api/graphql';
import { openAction } from '../ui/action';
import { RuntimeField } from '../ui/runtime';
import { whatEnds } from '../versions/what-ends';
import { headOf, refOf, type Agent, type AgentRef } from './current-agent';

const CREATE = graphql(`
  mutation AgentCreate($input: AgentCreateInput!) {
    agentCreate(input: $input) {
      agent {
        name
      }
      userErrors {
        code
        message
      }
    }
  }
`);
const ARCHIVE = graphql(`
  mutation AgentArchive($input: AgentArchiveInput!) {
    agentArchive(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);
const RESTORE = graphql(`
  mutation AgentRestore($input: AgentRestoreInput!) {
    agentRestore(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);
const DELETE = graphql(`
  mutation AgentDelete($input: AgentDeleteInput!) {
    agentDelete(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);

export function openNewAgent(environment: string, created: (name: string) => unknown): void {
  openAction({
    title: 'New agent',
    about: 'It opens in the editor with a template that deploys as it is.',
    fields: (
      <>
        <TextInput name="name" label="Name" placeholder="ticket-triage" required data-autofocus />
        <RuntimeField />
      </>
    ),
    confirm: 'Create',
    mutation: CREATE,
    input: (answers) => ({
      environment,
      name: answers.text('name'),
      runtime: answers.text('runtime') as Runtime,
    }),
    after: ({ agent }) => agent && created(agent.name),
  });
}

export function openArchive(agent: Agent): void {
  openAction({
    title: `Archive ${agent.name}`,
    about: `It takes no more runs or deploys. Its versions and runs are kept, and it can be restored. ${whatEnds(agent)}`,
    fields: <TextInput name="reason" label="Reason" data-autofocus />,
    confirm: 'Archive',
    danger: true,
    mutation: ARCHIVE,
    input: (answers) => ({
      ...refOf(agent),
      expectedVersion: headOf(agent),
      reason: answers.optional('reason'),
    }),
  });
}

export function openRestore(ref: AgentRef): void {
  openAction({
    title: `Restore ${ref.agent}`,
    about: 'It takes runs and deploys again.',
    confirm: 'Restore',
    mutation: RESTORE,
    input: () => ref,
  });
}

export function openDelete(ref: AgentRef, deleted: () => unknown): void {
  openAction({
    title: `Delete ${ref.agent}`,
    about: 'Its versions, its runs and their journals are deleted for good, and its name becomes free.',
    fields: <TextInput name="reason" label="Reason" data-autofocus />,
    confirm: 'Delete',
    danger: true,
    mutation: DELETE,
    input: (answers) => ({ ...ref, reason: answers.optional('reason') }),
    done: `Deleted ${ref.agent}.`,
    after: deleted,
  });
}
