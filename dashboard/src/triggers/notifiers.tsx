import { Badge } from '@mantine/core';
import { Bell, Pencil, Send, Trash2 } from 'lucide-react';
import type { ReactElement } from 'react';
import { usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { ScopedButton, SMALL } from '../ui/action';
import { actionsColumn, type Column } from '../ui/columns';
import { openDialog } from '../ui/dialog';
import { sentence } from '../ui/format';
import { IconButton } from '../ui/icon-button';
import { Pane } from '../ui/layout';
import { PagedRows } from '../ui/rows';
import { Empty } from '../ui/states';
import { Status } from '../ui/status';
import { Cluster, Dim, RowButton } from '../ui/text';
import { Time } from '../ui/time';
import { Deliveries } from './deliveries';
import { FORMATS, NOTIFIERS, type Notifier } from './notifier';
import { openDelete, openNotifier, openTest } from './notifier.actions';

export function Notifiers(): ReactElement {
  const { environment, can } = useViewer();
  const showDeliveries = (name: string): void =>
    void openDialog({ title: `Deliveries to ${name}`, size: 'lg', children: <Deliveries name={name} /> });
  const columns: Column<Notifier>[] = [
    {
      title: 'Name',
      cell: ({ name, paused, lastNotification }) => (
        <Cluster>
          <RowButton onClick={() => showDeliveries(name)}>{name}</RowButton>
          {paused && <Badge color="yellow">Paused</Badge>}
          {lastNotification?.lastError && <Badge color="red">Failing</Badge>}
        </Cluster>
      ),
    },
    {
      title: 'Sends to',
      from: 'xs',
      cell: ({ origin, format }) => (
        <div className="wrapping">
          <div>{origin}</div>
          <Dim>{FORMATS[format]}</Dim>
        </div>
      ),
    },
    {
      title: 'Events',
      width: 300,
      from: 'lg',
      cell: ({ events }) => (
        <Cluster>
          {events.map((event) => (
            <Badge key={event}>{sentence(event)}</Badge>
          ))}
        </Cluster>
      ),
    },
    {
      title: 'Last sent',
      width: 190,
      from: 'md',
      cell: ({ lastNotification: last }) =>
        last ? (
          <div className="wrapping">
            <Cluster>
              <Status of={last.status} />
              <Dim>
                <Time at={last.createdAt} />
              </Dim>
            </Cluster>
            <Dim>{last.lastError}</Dim>
          </div>
        ) : (
          <Dim>Never</Dim>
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
