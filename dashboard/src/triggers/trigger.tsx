import { Badge, Checkbox, Group, NativeSelect, TextInput } from '@mantine/core';
import { Pause, Pencil, Play, Trash2 } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type FragmentOf } from '../api/graphql';
import type { Viewer } from '../shell/viewer';
import { openAction, type Answers } from '../ui/action';
import { actionsColumn, type Column } from '../ui/columns';
import { openDialog } from '../ui/dialog';
import { IconButton } from '../ui/icon-button';
import { Status } from '../ui/status';
import { Cluster, Dim, RowButton, TextLink } from '../ui/text';
import { Time } from '../ui/time';
import { Firings } from './firings';

export const TRIGGER = graphql(`
  fragment Trigger on Trigger {
    id
    name
    agent
    workflow
    paused
    lastFiring {
      outcome
      createdAt
    }
  }
`);
export type Trigger = Pick<
  FragmentOf<typeof TRIGGER>,
  'id' | 'name' | 'agent' | 'workflow' | 'paused' | 'lastFiring'
>;

const PAUSE = graphql(`
  mutation TriggerPause($input: TriggerPauseInput!) {
    triggerPause(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);
const DELETE = graphql(`
  mutation TriggerDelete($input: TriggerDeleteInput!) {
    triggerDelete(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);

/** The columns of schedules and webhooks alike, around those of one kind. */
export function triggerColumns<Row extends Trigger>(
  { environment, to, can }: Viewer,
  own: Column<Row>[],
  edit: (row: Row) => void,
): Column<Row>[] {
  const showFirings = (name: string): void =>
    void openDialog({ title: `Firings of ${name}`, size: 'lg', children: <Firings name={name} /> });
  return [
    {
      title: 'Name',
      cell: ({ name, paused }) => (
        <Cluster>
          <RowButton onClick={() => showFirings(name)}>{name}</RowButton>
          {paused && <Badge color="yellow">Paused</Badge>}
        </Cluster>
      ),
    },
    {
      title: 'Runs',
      from: 'xs',
      cell: ({ agent, workflow }) => (
        <TextLink to={agent ? to('agents', agent) : to('workflows')}>{agent ?? workflow}</TextLink>
      ),
    },
    ...own,
    {
      title: 'Last fired',
      width: 190,
      from: 'md',
      cell: ({ lastFiring }) =>
        lastFiring ? (
          <Cluster>
            <Status of={lastFiring.outcome} />
            <Dim>
              <Time at={lastFiring.createdAt} />
            </Dim>
          </Cluster>
        ) : (
          <Dim>Never</Dim>
        ),
    },
    actionsColumn(
      130,
      (row) =>
        can('RUN') && (
          <>
            <IconButton
              icon={row.paused ? Play : Pause}
              label={`${row.paused ? 'Resume' : 'Pause'} ${row.name}`}
              onClick={() => openPause(environment, row)}
            />
            <IconButton icon={Pencil} label={`Edit ${row.name}`} onClick={() => edit(row)} />
            <IconButton
              icon={Trash2}
              label={`Delete ${row.name}`}
              onClick={() => openDelete(environment, row)}
            />
          </>
        ),
    ),
  ];
}

function openPause(environment: string, { id, name, paused }: Trigger): void {
  const verb = paused ? 'Resume' : 'Pause';
  openAction({
    title: `${verb} ${name}`,
    about: paused ? 'It starts runs again.' : 'It starts no runs until it is resumed.',
    confirm: verb,
    mutation: PAUSE,
    input: () => ({ environment, name, paused: !paused, expected: { id } }),
  });
}

function openDelete(environment: string, { id, name }: Trigger): void {
  openAction({
    title: `Delete ${name}`,
    about: 'The runs that it started are kept.',
    confirm: 'Delete',
    danger: true,
    mutation: DELETE,
    input: () => ({ environment, name, expected: { id } }),
  });
}

/** What has a name already cannot be given another. */
export function NameField({ name }: { name?: string }): ReactElement {
  return (
    <TextInput
      name="name"
      label="Name"
      defaultValue={name}
      readOnly={name !== undefined}
      required
      data-autofocus
    />
  );
}

export const RotateSecret = (): ReactElement => (
  <Checkbox name="rotateSecret" label="Make a new signing secret" description="The old one stops working." />
);

export function TriggerFields({ trigger }: { trigger?: Trigger }): ReactElement {
  return (
    <>
      <NameField name={trigger?.name} />
      <Group align="flex-end" gap="xs">
        <NativeSelect
          name="kind"
          label="It runs"
          data={['Agent', 'Workflow']}
          defaultValue={trigger?.workflow ? 'Workflow' : 'Agent'}
        />
        <TextInput
          name="target"
          aria-label="The agent or workflow"
          placeholder="Its name"
          flex={1}
          defaultValue={trigger?.agent ?? trigger?.workflow ?? ''}
          required
        />
      </Group>
    </>
  );
}

export function targetIn(answers: Answers): { agent?: string; workflow?: string } {
  return { [answers.text('kind').toLowerCase()]: answers.text('target') };
}
