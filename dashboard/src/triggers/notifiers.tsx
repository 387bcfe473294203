import { Badge } from '@mantine/core';
import { Bell, Pencil, Send, Trash2 } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql } from '../api/graphql';
import { useData, usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { ScopedButton, SMALL } from '../ui/action';
import { actionsColumn, type Column } from '../ui/columns';
import { openDialog } from '../ui/dialog';
import { sentence } from '../ui/format';
import { IconButton } from '../ui/icon-button';
import { Pane } from '../ui/layout';
import { PagedRows } from '../ui/rows';
import { Empty, Loaded } from '../ui/states';
import { Cluster, RowButton } from '../ui/text';
import { NOTIFIERS, type Notifier } from './notifier';
import { openDelete, openNotifier, openTest } from './notifier.actions';
import { Outcomes } from './outcomes';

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

export function Notifiers(): ReactElement {
  const { environment, can } = useViewer();
  const showDeliveries = (name: string): void =>
    void openDialog({ title: `Deliveries to ${name}`, size: 'lg', children: <Deliveries name={name} /> });
  const columns: Column<Notifier>[] = [
    {
      title: 'Name',
      cell: ({ name, paused }) => (
        <Cluster>
          <RowButton onClick={() => showDeliveries(name)}>{name}</RowButton>
          {paused && <Badge color="yellow">Paused</Badge>}
        </Cluster>
      ),
    },
    { title: 'Sends to', from: 'xs', cell: ({ origin }) => origin },
    {
      title: 'Events',
      width: 420,
      from: 'lg',
      cell: ({ events }) => (
        <Cluster>
          {events.map((event) => (
            <Badge key={event}>{sentence(event)}</Badge>
          ))}
        </Cluster>
      ),
    },
    actionsColumn(
      130,
      (notifier) =>
        can('APPLY') && (
          <>
            <IconButton
              icon={Send}
              label={`Test ${notifier.name}`}
              onClick={() => openTest(environment, notifier)}
            />
            <IconButton
              icon={Pencil}
              label={`Edit ${notifier.name}`}
              onClick={() => openNotifier(environment, notifier)}
            />
            <IconButton
              icon={Trash2}
              label={`Delete ${notifier.name}`}
              onClick={() => openDelete(environment, notifier)}
            />
          </>
        ),
    ),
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
