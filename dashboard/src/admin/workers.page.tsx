import { Badge, Paper, Progress, SimpleGrid, Text } from '@mantine/core';
import { Server } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { useData } from '../api/hooks';
import { timeColumn, type Column } from '../ui/columns';
import { count, sentence } from '../ui/format';
import { Page, Pane } from '../ui/layout';
import { Rows } from '../ui/rows';
import { Empty, Loaded } from '../ui/states';
import { Cluster, Dim } from '../ui/text';

const WORKERS = graphql(`
  query Workers {
    queues {
      name
      slots
      busy
      waiting
    }
    workers {
      id
      host
      pid
      startedAt
      seenAt
      draining
      lacks {
        need
        cause
      }
      lanes {
        name
        slots
        busy
      }
    }
  }
`);

const COLUMNS: Column<ResultOf<typeof WORKERS>['workers'][number]>[] = [
  {
    title: 'Worker',
    look: 'strong',
    cell: ({ host, pid, lacks }) => (
      <div className="wrapping">
        {host} <Dim>pid {pid}</Dim>
        {lacks.map(({ need, cause }) => (
          <div key={need}>
            <Dim>{cause}</Dim>
          </div>
        ))}
      </div>
    ),
  },
  {
    title: 'State',
    width: 110,
    cell: ({ draining, lacks }) =>
      lacks.length > 0 && !draining ? (
        <Badge color="red">Limited</Badge>
      ) : (
        <Badge color={draining ? 'yellow' : 'teal'}>{draining ? 'Draining' : 'Working'}</Badge>
      ),
  },
  {
    title: 'Busy slots',
    from: 'md',
    cell: ({ lanes }) => (
      <Cluster>
        {lanes.map(({ name, busy, slots }) => (
          <Badge key={name}>
            {name} {busy}/{slots}
          </Badge>
        ))}
      </Cluster>
    ),
  },
  timeColumn('Started', ({ startedAt }) => startedAt, 'lg'),
  timeColumn('Last seen', ({ seenAt }) => seenAt),
];

export default function WorkersPage(): ReactElement {
  return (
    <Page title="Workers" about="The processes that build and run agents, and the work that waits for them.">
      <Loaded from={useData(WORKERS, {})}>
        {({ queues, workers }) => (
          <>
            <SimpleGrid cols={{ base: 2, lg: 4 }} spacing="sm">
              {queues.map(({ name, slots, busy, waiting }) => (
                <Paper key={name} p="sm">
                  <Dim>{sentence(name)}</Dim>
                  <Text size="xl" fw={600}>
                    {count(waiting)} waiting
                  </Text>
                  <Progress
                    value={slots > 0 ? (busy / slots) * 100 : 0}
                    size={6}
                    my={6}
                    aria-label="Busy slots"
                  />
                  <Dim>
                    {busy} of {slots} slots busy
                  </Dim>
                </Paper>
              ))}
            </SimpleGrid>
            <Pane>
              <Rows
                rows={workers}
                keyOf={({ id }) => id}
                columns={COLUMNS}
                empty={
                  <Empty icon={Server} title="No worker is running">
                    Builds and runs wait until one starts. Run <code>pawl worker</code>.
                  </Empty>
                }
              />
            </Pane>
          </>
        )}
      </Loaded>
    </Page>
  );
}
