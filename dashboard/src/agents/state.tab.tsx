import { Group, Stack, Title } from '@mantine/core';
import { Database } from 'lucide-react';
import { useState, type ReactElement, type ReactNode } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { ScopedButton, SMALL } from '../ui/action';
import { actionsColumn, timeColumn, type Column } from '../ui/columns';
import { SearchBox, useFilter } from '../ui/filters';
import { count, shortId, size } from '../ui/format';
import { Pane } from '../ui/layout';
import { PagedRows } from '../ui/rows';
import { Empty } from '../ui/states';
import { Dim, RowButton, RowLink, TextLink } from '../ui/text';
import { refOf, useAgent, type AgentRef } from './current-agent';
import { openClear, openValue, type StateRef } from './state.actions';

const ENTRIES = graphql(`
  query State($environment: String, $agent: String!, $session: String, $prefix: String, $after: String) {
    state(environment: $environment, agent: $agent, session: $session, prefix: $prefix, after: $after) {
      nodes {
        key
        bytes
        updatedAt
        runId
        version {
          number
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);
const SESSIONS = graphql(`
  query StateSessions($environment: String, $agent: String!, $after: String) {
    stateSessions(environment: $environment, agent: $agent, after: $after) {
      nodes {
        session
        keys
        bytes
        updatedAt
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);
type Entry = ResultOf<typeof ENTRIES>['state']['nodes'][number];
type Session = ResultOf<typeof SESSIONS>['stateSessions']['nodes'][number];

export default function StateTab(): ReactElement {
  const { to } = useViewer();
  const ref = refOf(useAgent());
  const session = useFilter('session')[0] || null;
  return (
    <Stack>
      {session !== null && (
        <Group gap="xs">
          <Dim>
            <TextLink to={to('agents', ref.agent, 'state')}>All state</TextLink> /
          </Dim>
          <Title order={2} fz="lg" flex={1} className="prose">
            Session {session}
          </Title>
          <Dim>
            <TextLink to={`${to('agents', ref.agent)}?session=${encodeURIComponent(session)}`}>
              Its runs
            </TextLink>
          </Dim>
        </Group>
      )}
      <Keys key={session} of={{ ...ref, session }} />
      {session === null && <Sessions of={ref} />}
    </Stack>
  );
}

function Keys({ of: ref }: { of: StateRef }): ReactElement {
  const { to } = useViewer();
  const [prefix, setPrefix] = useState<string | null>(null);
  const pages = usePages(ENTRIES, { ...ref, prefix }, ({ state }) => state);
  const columns: Column<Entry>[] = [
    {
      title: 'Key',
      look: 'mono',
      cell: ({ key }) => <RowButton onClick={() => openValue(ref, key)}>{key}</RowButton>,
    },
    { title: 'Size', width: 90, right: true, from: 'xs', cell: ({ bytes }) => size(bytes) },
    {
      title: 'Written by',
      width: 170,
      look: 'dim',
      from: 'md',
      cell: ({ version, runId }) => (
        <>
          {version && `v${version.number}, `}run <TextLink to={to('runs', runId)}>{shortId(runId)}</TextLink>
        </>
      ),
    },
    timeColumn('Written', ({ updatedAt }) => updatedAt),
    actionsColumn(90, ({ key }) => (
      <ScopedButton
        {...SMALL}
        needs="DEPLOY"
        aria-label={`Delete ${key}`}
        onClick={() => openClear(ref, { key })}
      >
        Delete
      </ScopedButton>
    )),
  ];
  const actions = (
    <Group gap="xs">
      <SearchBox
        label="Keys that begin with"
        w={170}
        initial={null}
        onSearch={(text) => setPrefix(text || null)}
      />
      <ScopedButton
        {...SMALL}
        needs="DEPLOY"
        disabled={!pages.data?.length}
        onClick={() => openClear(ref, { prefix })}
      >
        {prefix ? 'Clear these' : 'Clear all'}
      </ScopedButton>
    </Group>
  );
  return (
    <Pane title="Keys" actions={actions}>
      <PagedRows
        pages={pages}
        keyOf={({ key }) => key}
        columns={columns}
        empty={
          prefix ? (
            <Empty icon={Database} title="No key matches" />
          ) : (
            <Empty icon={Database} title="Nothing is stored">
              What runs keep in <code>pawl.{ref.session === null ? 'state' : 'session'}</code> shows up here.
            </Empty>
          )
        }
      />
    </Pane>
  );
}

function Sessions({ of: ref }: { of: AgentRef }): ReactNode {
  const pages = usePages(SESSIONS, ref, ({ stateSessions }) => stateSessions);
  const columns: Column<Session>[] = [
    {
      title: 'Session',
      look: 'mono',
      cell: ({ session }) => <RowLink to={`?session=${encodeURIComponent(session)}`}>{session}</RowLink>,
    },
    { title: 'Keys', width: 70, right: true, cell: ({ keys }) => count(keys) },
    { title: 'Size', width: 90, right: true, from: 'xs', cell: ({ bytes }) => size(bytes) },
    timeColumn('Written', ({ updatedAt }) => updatedAt),
  ];
  if (!pages.data?.length && !pages.error) return null;
  return (
    <Pane title="Sessions">
      <PagedRows pages={pages} keyOf={({ session }) => session} columns={columns} />
    </Pane>
  );
}
