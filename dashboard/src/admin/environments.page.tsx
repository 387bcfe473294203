import { Button, TextInput } from '@mantine/core';
import { Plus } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { useData } from '../api/hooks';
import { openAction } from '../ui/action';
import { timeColumn, type Column } from '../ui/columns';
import { Page, Pane } from '../ui/layout';
import { Rows } from '../ui/rows';
import { Loaded } from '../ui/states';
import { RowLink } from '../ui/text';

const ENVIRONMENTS = graphql(`
  query Environments {
    environments {
      name
      createdAt
    }
  }
`);
const CREATE = graphql(`
  mutation EnvironmentCreate($input: EnvironmentCreateInput!) {
    environmentCreate(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);

const COLUMNS: Column<ResultOf<typeof ENVIRONMENTS>['environments'][number]>[] = [
  { title: 'Environment', cell: ({ name }) => <RowLink to={`/${name}/agents`}>{name}</RowLink> },
  timeColumn('Created', ({ createdAt }) => createdAt),
];

export default function EnvironmentsPage(): ReactElement {
  return (
    <Page
      title="Environments"
      about="Each has its own agents, secrets, keys and authority."
      actions={
        <Button leftSection={<Plus size={16} />} onClick={openNewEnvironment}>
          New environment
        </Button>
      }
    >
      <Pane>
        <Loaded from={useData(ENVIRONMENTS, {})}>
          {({ environments }) => <Rows rows={environments} keyOf={({ name }) => name} columns={COLUMNS} />}
        </Loaded>
      </Pane>
    </Page>
  );
}

function openNewEnvironment(): void {
  openAction({
    title: 'New environment',
    fields: <TextInput name="name" label="Name" placeholder="staging" required data-autofocus />,
    confirm: 'Create',
    mutation: CREATE,
    input: (answers) => ({ name: answers.text('name') }),
    done: 'The environment is ready.',
  });
}
