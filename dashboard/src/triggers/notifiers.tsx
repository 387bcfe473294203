import { Badge, Checkbox, Group, Input, Stack, Text, TextInput } from '@mantine/core';
import { modals } from '@mantine/modals';
import { Bell, Pencil, Send, Trash2 } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { useData, usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { openAction, ScopedButton, SMALL } from '../ui/action';
import { sentence } from '../ui/format';
import { IconButton } from '../ui/icon-button';
import { Pane } from '../ui/layout';
import { PagedRows, RowButton, type Column } from '../ui/rows';
import { Empty, Loaded } from '../ui/states';
import { Outcomes } from './outcomes';

const NOTIFIERS = graphql(`
  query Notifiers($environment: String, $after: String) {
    notifiers(environment: $environment, after: $after) {
      nodes {
        id
        name
        origin
        events
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);
const DELIVERIES = graphql(`
  query Deliveries($environment: String, $name: String) {
    notifiers(environment: $environment, name: $name, first: 1) {
      nodes {
        notifications {
          nodes {
            id
            event
            status
            lastError
            createdAt
          }
        }
      }
    }
  }
`);
const SET = graphql(`
  mutation NotifierSet($input: NotifierSetInput!) {
    notifierSet(input: $input) {
      secret
      userErrors {
        code
        message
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
type Notifier = ResultOf<typeof NOTIFIERS>['notifiers']['nodes'][number];

const EVENTS: Notifier['events'] = [
  'APPROVAL_NEEDED',
  'RUN_FAILED',
  'DEPLOY_FAILED',
  'DEPLOY_WITHDRAWN',
  'SCHEDULE_FAILED',
];

export function Notifiers(): ReactElement {
  const { environment, can } = useViewer();
  const showDeliveries = (name: string): void =>
    void modals.open({ title: `Deliveries to ${name}`, size: 'lg', children: <Deliveries name={name} /> });
  const columns: Column<Notifier>[] = [
    { title: 'Name', cell: ({ name }) => <RowButton onClick={() => showDeliveries(name)}>{name}</RowButton> },
    {
      title: 'Sends to',
      from: 'xs',
      cell: ({ origin }) => (
        <Text size="sm" truncate>
          {origin}
        </Text>
      ),
    },
    {
      title: 'Events',
      width: 420,
      from: 'lg',
      cell: ({ events }) => (
        <Group gap={4}>
          {events.map((event) => (
            <Badge key={event}>{sentence(event)}</Badge>
          ))}
        </Group>
      ),
    },
    {
      title: 'Actions',
      width: 120,
      right: true,
      cell: (notifier) => {
        const { name } = notifier;
        const input = () => ({ environment, name });
        return (
          can('APPLY') && (
            <Group gap={2} justify="flex-end">
              <IconButton
                icon={Send}
                label={`Test ${name}`}
                onClick={() =>
                  openAction({
                    title: `Test ${name}`,
                    about: `A test message goes to ${notifier.origin}.`,
                    confirm: 'Send',
                    mutation: TEST,
                    input,
                    done: 'It was delivered.',
                  })
                }
              />
              <IconButton
                icon={Pencil}
                label={`Edit ${name}`}
                onClick={() => openNotifier(environment, notifier)}
              />
              <IconButton
                icon={Trash2}
                label={`Delete ${name}`}
                onClick={() =>
                  openAction({
                    title: `Delete ${name}`,
                    about: 'It gets no more messages.',
                    confirm: 'Delete',
                    danger: true,
                    mutation: DELETE,
                    input,
                  })
                }
              />
            </Group>
          )
        );
      },
    },
  ];
  return (
    <Pane
      title="Notifiers"
      actions={
        <ScopedButton {...SMALL} needs="APPLY" onClick={() => openNotifier(environment)}>
          New notifier
        </ScopedButton>
      }
    >
      <PagedRows
        pages={usePages(NOTIFIERS, { environment }, ({ notifiers }) => notifiers)}
        keyOf={({ id }) => id}
        columns={columns}
        empty={
          <Empty icon={Bell} title="No notifiers yet">
            A notifier posts to a URL when a run needs approval, or something fails.
          </Empty>
        }
      />
    </Pane>
  );
}

function Deliveries({ name }: { name: string }): ReactElement {
  const { environment } = useViewer();
  return (
    <Loaded from={useData(DELIVERIES, { environment, name })}>
      {({ notifiers }) => (
        <Outcomes
          of={(notifiers.nodes[0]?.notifications.nodes ?? []).map((each) => ({
            ...each,
            about: [sentence(each.event), each.lastError].filter(Boolean).join(': '),
          }))}
        />
      )}
    </Loaded>
  );
}

function openNotifier(environment: string, notifier?: Notifier): void {
  openAction({
    title: notifier ? `Edit ${notifier.name}` : 'New notifier',
    fields: (
      <>
        <TextInput
          name="name"
          label="Name"
          defaultValue={notifier?.name}
          readOnly={notifier !== undefined}
          required
          data-autofocus
        />
        <TextInput
          name="url"
          label="URL"
          description={notifier && 'Leave it empty to keep the one that it has.'}
          required={!notifier}
        />
        <Input.Wrapper label="Events" labelElement="div">
          <Stack gap="xs" mt={6}>
            {EVENTS.map((event) => (
              <Checkbox
                key={event}
                name="events"
                value={event}
                label={sentence(event)}
                defaultChecked={notifier?.events.includes(event) ?? true}
              />
            ))}
          </Stack>
        </Input.Wrapper>
      </>
    ),
    confirm: 'Save',
    mutation: SET,
    input: (answers) => ({
      environment,
      name: answers.text('name'),
      url: answers.optional('url'),
      events: answers.all<(typeof EVENTS)[number]>('events'),
    }),
    reveal: ({ secret }) => ({ 'Signing secret': secret }),
  });
}
