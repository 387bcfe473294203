import { Play } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type FragmentOf } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useViewer, type Viewer } from '../shell/viewer';
import { timeColumn, type Column } from '../ui/columns';
import { between, dollars, NONE, shortId } from '../ui/format';
import { Pane } from '../ui/layout';
import { PagedRows } from '../ui/rows';
import { Empty } from '../ui/states';
import { Status } from '../ui/status';
import { Dim, Mono, RowLink } from '../ui/text';
import { Time } from '../ui/time';
import { RunFilters, useRunFilters } from './run-filters';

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
    local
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
      $since: DateTime
      $until: DateTime
      $search: String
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
        since: $since
        until: $until
        search: $search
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

const ERROR_CHARACTERS = 160;

const runColumns = (to: Viewer['to']): Column<RunRow>[] => [
  {
    title: 'Run',
    width: { base: 92, xs: 95 },
    cell: ({ id, createdAt }) => (
      <>
        <Mono>
          <RowLink to={to('runs', id)}>{shortId(id)}</RowLink>
        </Mono>
        <div className="dim mantine-hidden-from-xs">
          <Time at={createdAt} />
        </div>
      </>
    ),
  },
  { title: 'Status', width: 135, from: 'xs', cell: ({ status }) => <Status of={status} /> },
  {
    title: 'Name',
    // Where their own columns have no room, the status and the error go under the name.
    cell: ({ agent, workflow, version, step, status, error, local }) => (
      <>
        {agent?.name ?? workflow}{' '}
        <Dim>
          {[version && `v${version.number}`, step && `step ${step}`, local && 'local']
            .filter(Boolean)
            .join(' · ')}
        </Dim>
        <div className="mantine-hidden-from-xs">
          <Status of={status} />
        </div>
        {error && (
          <div className="dim wrapping mantine-hidden-from-lg">
            {error.message.slice(0, ERROR_CHARACTERS)}
          </div>
        )}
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

export function RunList({ agent }: { agent: string | null }): ReactElement {
  const { environment, to } = useViewer();
  const [subject, filter] = useRunFilters(agent);
  const pages = usePages(RUNS, { environment, ...subject, ...filter }, ({ runs }) => runs);
  const isFiltered = [subject.version, subject.workflow, ...Object.values(filter)].some(Boolean);
  return (
    <Pane title="Recent runs" actions={<RunFilters agent={agent} />}>
      <PagedRows
        pages={pages}
        keyOf={({ id }) => id}
        columns={runColumns(to)}
        empty={
          isFiltered ? (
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
