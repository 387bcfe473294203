import { Badge, CloseButton, Group, NumberInput, Select } from '@mantine/core';
import { Play } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type FragmentOf, type RunStatus } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useViewer, type Viewer } from '../shell/viewer';
import { timeColumn, type Column } from '../ui/columns';
import { useFilter } from '../ui/filters';
import { between, dollars, NONE, shortId } from '../ui/format';
import { Pane } from '../ui/layout';
import { PagedRows } from '../ui/rows';
import { Empty } from '../ui/states';
import { labelOf, Status } from '../ui/status';
import { Dim, RowLink } from '../ui/text';

export const RUN_ROW = graphql(`
  fragment RunRow on Run {
    id
    status
    createdAt
    createdBy
    startedAt
    finishedAt
    costUsd
    workflow
    step
    agent {
      name
    }
    version {
      number
    }
    error {
      code
      message
    }
  }
`);
type RunRow = FragmentOf<typeof RUN_ROW>;

const RUNS = graphql(
  `
    query Runs(
      $environment: String
      $agent: String
      $version: Int
      $workflow: String
      $session: String
      $parentId: ID
      $status: RunStatus
      $after: String
    ) {
      runs(
        environment: $environment
        agent: $agent
        versionNumber: $version
        workflow: $workflow
        session: $session
        parentId: $parentId
        status: $status
        after: $after
      ) {
        nodes {
          ...RunRow
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  `,
  [RUN_ROW],
);

const MAX_VERSION = 999_999_999;
const STATUSES: RunStatus[] = ['QUEUED', 'RUNNING', 'SUSPENDED', 'SUCCEEDED', 'FAILED', 'CANCELLED'];

export const runColumns = (to: Viewer['to']): Column<RunRow>[] => [
  {
    title: 'Run',
    width: { base: 84, xs: 95 },
    look: 'mono',
    cell: ({ id }) => <RowLink to={to('runs', id)}>{shortId(id)}</RowLink>,
  },
  { title: 'Status', width: { base: 150, xs: 160 }, cell: ({ status }) => <Status of={status} /> },
  {
    title: 'Name',
    cell: ({ agent, workflow, version, step }) => (
      <>
        {agent?.name ?? workflow}{' '}
        <Dim>{[version && `v${version.number}`, step && `step ${step}`].filter(Boolean).join(' · ')}</Dim>
      </>
    ),
  },
  { title: 'Error', look: 'dim', from: 'lg', cell: ({ error }) => error?.message },
  {
    title: 'Duration',
    width: 90,
    right: true,
    from: 'md',
    cell: (run) => between(run.startedAt, run.finishedAt),
  },
  {
    title: 'Cost',
    width: 90,
    right: true,
    from: 'md',
    cell: ({ costUsd }) => (costUsd ? dollars(costUsd) : NONE),
  },
  timeColumn('Started', ({ createdAt }) => createdAt, 'xs'),
];

/** A filter that a link has set. */
function Chosen({ label, onClear }: { label: string; onClear: () => void }): ReactElement {
  return (
    <Badge
      size="lg"
      pr={2}
      rightSection={<CloseButton size="xs" aria-label="Show all runs" onClick={onClear} />}
    >
      {label}
    </Badge>
  );
}

export function RunList({ agent }: { agent: string | null }): ReactElement {
  const { environment, to } = useViewer();
  const [status, setStatus] = useFilter<RunStatus>('status');
  const [workflow, setWorkflow] = useFilter('workflow');
  const [typedVersion, setVersion] = useFilter('version');
  const version = (agent && Number(typedVersion)) || null;
  const [typedSession, setSession] = useFilter('session');
  const session = (agent && typedSession) || null;
  const [parentId, setParent] = useFilter('parent');
  const pages = usePages(
    RUNS,
    { environment, agent, version, status, workflow, session, parentId },
    ({ runs }) => runs,
  );
  const filters = (
    <Group gap="xs">
      {workflow && <Chosen label={workflow} onClear={() => setWorkflow(null)} />}
      {session && <Chosen label={`Session ${session}`} onClear={() => setSession(null)} />}
      {parentId && <Chosen label={`Children of ${shortId(parentId)}`} onClear={() => setParent(null)} />}
      {agent && (
        <NumberInput
          size="xs"
          w={100}
          prefix="v"
          aria-label="Version"
          placeholder="Any version"
          hideControls
          allowDecimal={false}
          allowNegative={false}
          max={MAX_VERSION}
          clampBehavior="strict"
          value={version ?? ''}
          onChange={(value) => setVersion(`${value}`)}
        />
      )}
      <Select
        size="xs"
        w={140}
        aria-label="Status"
        placeholder="Any status"
        clearable
        clearButtonProps={{ 'aria-label': 'Show any status' }}
        data={STATUSES.map((value) => ({ value, label: labelOf(value) }))}
        value={status}
        onChange={setStatus}
      />
    </Group>
  );
  return (
    <Pane title="Recent runs" actions={filters}>
      <PagedRows
        pages={pages}
        keyOf={({ id }) => id}
        columns={runColumns(to)}
        empty={
          status || workflow || version || session || parentId ? (
            <Empty icon={Play} title="No run matches" />
          ) : (
            <Empty icon={Play} title="No runs yet">
              Start one with an agent's Run button, a trigger, or <code>pawl run</code>.
            </Empty>
          )
        }
      />
    </Pane>
  );
}
