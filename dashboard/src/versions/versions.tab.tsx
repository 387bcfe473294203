import { Stack } from '@mantine/core';
import { GitCommitVertical } from 'lucide-react';
import type { ReactElement } from 'react';
import { useNavigate } from 'react-router';
import { headOf, refOf, useAgent } from '../agents/current-agent';
import { endedRuns, Health } from '../agents/health';
import { whyIdle } from '../agents/serving';
import { graphql } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { ScopedButton, SMALL } from '../ui/action';
import { actionsColumn, timeColumn, type Column } from '../ui/columns';
import { count } from '../ui/format';
import { Pane } from '../ui/layout';
import { PagedRows } from '../ui/rows';
import { Empty } from '../ui/states';
import { RowLink } from '../ui/text';
import { TimelineStop, type Tone } from '../ui/timeline-stop';
import { LatestCanary } from './canary-progress';
import { openPromoteFrom } from './promote-from';
import { VERSION, VersionActions, VersionBadges, type VersionSummary } from './version-summary';

const VERSIONS = graphql(
  `
    query Versions($environment: String, $name: String!, $after: String) {
      agent(environment: $environment, name: $name) {
        versions(first: 200, after: $after) {
          nodes {
            ...VersionSummary
          }
          pageInfo {
            hasNextPage
            endCursor
          }
        }
      }
    }
  `,
  [VERSION],
);

const TONES: Record<string, Tone> = {
  ACTIVE: 'good',
  FAILED: 'bad',
  BUILDING: 'busy',
  READY: 'busy',
  CANARY: 'busy',
};

export default function VersionsTab(): ReactElement {
  const agent = useAgent();
  const { environment, name } = agent;
  const { to, flag, isAdmin, environments } = useViewer();
  const navigate = useNavigate();
  const promoteFrom = (): void =>
    openPromoteFrom({ ...refOf(agent), expectedVersion: headOf(agent) }, (number) =>
      navigate(to('agents', name, 'versions', number)),
    );
  const actions = flag.enabled && !agent.archivedAt && (!isAdmin || environments.length > 1) && (
    <ScopedButton {...SMALL} ml="auto" needs="DEPLOY" onClick={promoteFrom}>
      Promote from another environment
    </ScopedButton>
  );
  const pages = usePages(VERSIONS, { environment, name }, (result) => result.agent?.versions);
  const columns: Column<VersionSummary>[] = [
    {
      title: 'Version',
      width: { base: 76, xs: 90 },
      cell: ({ number, status }) => (
        <TimelineStop tone={status === 'ACTIVE' && whyIdle(agent, flag.enabled) ? undefined : TONES[status]}>
          <RowLink to={to('agents', name, 'versions', number)}>v{number}</RowLink>
        </TimelineStop>
      ),
    },
    { title: 'Status', width: { xl: 250 }, cell: (version) => <VersionBadges version={version} /> },
    { title: 'Note', from: 'md', cell: ({ note }) => note },
    { title: 'Success', width: 150, from: 'lg', cell: ({ stats }) => <Health stats={stats} /> },
    { title: 'Runs', width: 70, right: true, from: 'xl', cell: ({ stats }) => count(endedRuns(stats)) },
    timeColumn('Saved', ({ createdAt }) => createdAt, 'xs'),
    actionsColumn({ base: 100, xs: 180 }, (version) => <VersionActions version={version} />),
  ];
  return (
    <Stack>
      <LatestCanary />
      <Pane actions={actions}>
        <PagedRows
          pages={pages}
          keyOf={({ id }) => id}
          columns={columns}
          empty={
            <Empty icon={GitCommitVertical} title="No versions yet">
              {flag.enabled
                ? 'Each deploy from the Code tab adds one.'
                : `A save makes no version while ${flag.name} is off.`}
            </Empty>
          }
        />
      </Pane>
    </Stack>
  );
}
