import { Badge, Checkbox } from '@mantine/core';
import { Bot, Plus } from 'lucide-react';
import type { ReactElement } from 'react';
import { useNavigate } from 'react-router';
import { graphql, type ResultOf } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { ScopedButton } from '../ui/action';
import { timeColumn, type Column } from '../ui/columns';
import { SearchBox, useFilter } from '../ui/filters';
import { count, dollars, duration, NONE } from '../ui/format';
import { Page, Pane } from '../ui/layout';
import { PagedRows } from '../ui/rows';
import { RUNTIME_NAMES } from '../ui/runtime';
import { Empty } from '../ui/states';
import { Cluster, RowLink } from '../ui/text';
import { openNewAgent } from './agent.actions';
import { endedRuns, Health, STATS } from './health';
import { Serving, SERVING } from './serving';

const AGENTS = graphql(
  `
    query Agents($environment: String, $search: String, $archived: Boolean, $after: String) {
      agents(environment: $environment, search: $search, archived: $archived, after: $after) {
        nodes {
          id
          name
          runtime
          ...Serving
          health {
            ...Stats
          }
          activeVersion {
            activatedAt
          }
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  `,
  [SERVING, STATS],
);
type Agent = ResultOf<typeof AGENTS>['agents']['nodes'][number];

export default function AgentsPage(): ReactElement {
  const { environment, to } = useViewer();
  const navigate = useNavigate();
  const [search, setSearch] = useFilter('search');
  const [archived, setArchived] = useFilter('archived');
  const pages = usePages(
    AGENTS,
    { environment, search, archived: archived !== null },
    ({ agents }) => agents,
  );

  const columns: Column<Agent>[] = [
    { title: 'Agent', cell: ({ name }) => <RowLink to={to('agents', name)}>{name}</RowLink> },
    { title: 'Language', width: 110, look: 'dim', from: 'xl', cell: ({ runtime }) => RUNTIME_NAMES[runtime] },
    {
      title: 'Version',
      width: { lg: 245 },
      cell: (agent) => <Serving agent={agent} />,
    },
    { title: 'Success', width: { base: 80, xs: 150 }, cell: ({ health }) => <Health stats={health} /> },
    {
      title: 'Runs',
      width: 140,
      right: true,
      from: 'md',
      cell: ({ health }) => (
        <Cluster>
          {health.suspended > 0 && <Badge color="yellow">{count(health.suspended)} waiting</Badge>}
          {health.running > 0 && <Badge color="blue">{count(health.running)} running</Badge>}
          {count(endedRuns(health))}
        </Cluster>
      ),
    },
    { title: 'p95', width: 85, right: true, from: 'xl', cell: ({ health }) => duration(health.p95Ms) },
    {
      title: 'Cost',
      width: 90,
      right: true,
      from: 'md',
      cell: ({ health }) => (health.costUsd ? dollars(health.costUsd) : NONE),
    },
    timeColumn('Deployed', ({ activeVersion }) => activeVersion?.activatedAt, 'lg'),
  ];

  const create = (): void => openNewAgent(environment, (name) => navigate(to('agents', name, 'code')));
  return (
    <Page
      title="Agents"
      about="What each one is serving, and how its runs went in the last 24 hours."
      actions={
        <ScopedButton needs="DEPLOY" leftSection={<Plus size={16} />} onClick={create}>
          New agent
        </ScopedButton>
      }
    >
      <Pane
        actions={
          <>
            <SearchBox label="Search agents" initial={search} onSearch={setSearch} />
            <Checkbox
              size="xs"
              label="Archived"
              checked={archived !== null}
              onChange={({ target }) => setArchived(target.checked ? 'true' : null)}
            />
          </>
        }
      >
        <PagedRows
          pages={pages}
          keyOf={({ id }) => id}
          columns={columns}
          empty={
            search || archived ? (
              <Empty icon={Bot} title="No agent matches" />
            ) : (
              <Empty icon={Bot} title="No agents yet">
                Start one from a template with New agent, or run <code>pawl init</code> and{' '}
                <code>pawl deploy</code>.
              </Empty>
            )
          }
        />
      </Pane>
    </Page>
  );
}
