import { Button, NativeSelect, TextInput } from '@mantine/core';
import { Plus } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { useData } from '../api/hooks';
import { openAction } from '../ui/action';
import { ScopedButton, SMALL } from '../ui/buttons';
import { actionsColumn, timeColumn, type Column } from '../ui/columns';
import { Page, Pane } from '../ui/layout';
import { Rows } from '../ui/rows';
import { Loaded } from '../ui/states';
import { RowLink } from '../ui/text';

const ENVIRONMENTS = graphql(`
  query Environments {
    environments {
      name
      requiredDriver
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
const REQUIRE_DRIVER = graphql(`
  mutation EnvironmentRequireDriver($input: EnvironmentRequireDriverInput!) {
    environmentRequireDriver(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);

type Environment = ResultOf<typeof ENVIRONMENTS>['environments'][number];
type Driver = NonNullable<Environment['requiredDriver']>;

const DRIVERS: Record<Driver, string> = { BUBBLEWRAP: 'bubblewrap', GVISOR: 'gVisor', E2B: 'E2B' };

const COLUMNS: Column<Environment>[] = [
  { title: 'Environment', cell: ({ name }) => <RowLink to={`/${name}/agents`}>{name}</RowLink> },
  { title: 'Driver', cell: ({ requiredDriver }) => (requiredDriver ? DRIVERS[requiredDriver] : 'Any') },
  timeColumn('Created', ({ createdAt }) => createdAt),
  actionsColumn(110, (environment) => (
    <ScopedButton {...SMALL} needs="ADMIN" onClick={() => openDriver(environment)}>
      Set driver
    </ScopedButton>
  )),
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

function openDriver({ name, requiredDriver }: Environment): void {
  openAction({
    title: `Require a driver for ${name}`,
    fields: (
      <NativeSelect
        name="driver"
        label="Sandbox driver"
        description="Its runs, builds and rehearsals wait until a worker has this driver."
        data={[
          { value: '', label: 'Any' },
          ...Object.entries(DRIVERS).map(([value, label]) => ({ value, label })),
        ]}
        defaultValue={requiredDriver ?? ''}
        data-autofocus
      />
    ),
    confirm: 'Save',
    mutation: REQUIRE_DRIVER,
    input: (answers) => ({ name, driver: (answers.text('driver') || null) as Driver | null }),
  });
}
