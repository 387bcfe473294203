import { Group, Stack, Title } from '@mantine/core';
import { GitCommitVertical } from 'lucide-react';
import type { ReactElement } from 'react';
import { useParams } from 'react-router';
import { useAgent } from '../agents/current-agent';
import { endedRuns, Health } from '../agents/health';
import { graphql, type ResultOf } from '../api/graphql';
import { useData } from '../api/hooks';
import { LogView } from '../code/log-view';
import { useViewer } from '../shell/viewer';
import { between, count, dollars, duration } from '../ui/format';
import { Facts, Pane } from '../ui/layout';
import { Empty, Loaded, Problem } from '../ui/states';
import { Dim, Mono, TextLink } from '../ui/text';
import { Time } from '../ui/time';
import { CanaryProgress } from './canary-progress';
import { CANARY } from './canary.fragment';
import { Changes } from './changes';
import { FaultList } from './fault-list';
import { LeftToRuns } from './left-to-runs';
import { Rehearsal } from './rehearsal';
import { Stages } from './stages';
import { useBuild } from './use-build';
import { VERSION, VersionActions, VersionBadges } from './version-summary';
import { VersionWarnings } from './version-warnings';

const ONE_VERSION = graphql(
  `
    query Version($environment: String, $name: String!, $number: Int!) {
      agent(environment: $environment, name: $name) {
        version(number: $number) {
          ...VersionSummary
          finishedAt
          entrypoint
          predecessor {
            number
          }
          warnings {
            code
            message
            file
            line
          }
          leftToRuns {
            module
            reason
          }
          packages {
            name
            version
          }
          canary {
            ...Canary
          }
        }
      }
    }
  `,
  [VERSION, CANARY],
);
type Version = NonNullable<NonNullable<ResultOf<typeof ONE_VERSION>['agent']>['version']>;

export default function VersionTab(): ReactElement {
  const { environment, name } = useAgent();
  const { number } = useParams();
  return (
    <Loaded from={useData(ONE_VERSION, { environment, name, number: Number(number) || 0 })}>
      {({ agent }) =>
        agent?.version ? (
          <VersionDetail key={agent.version.id} version={agent.version} />
        ) : (
          <Empty icon={GitCommitVertical} title={`${name} has no v${number}`} />
        )
      }
    </Loaded>
  );
}

function VersionDetail({ version }: { version: Version }): ReactElement {
  const { name } = useAgent();
  const { to } = useViewer();
  const { number, stats, canary, packages } = version;
  const { data: build, error } = useBuild(version.legacy ? undefined : version.id);
  // What matters first is the build until it has passed, and then what changed.
  const isBuilt = version.status !== 'BUILDING' && version.status !== 'FAILED';
  const changes = <Changes number={number} predecessor={version.predecessor?.number} />;
  return (
    <Stack>
      <Group gap="xs">
        <Dim>
          <TextLink to={to('agents', name, 'versions')}>All versions</TextLink> /
        </Dim>
        <Title order={2} fz="lg">
          v{number}
        </Title>
        <VersionBadges version={version} />
        <Group flex={1}>
          <Dim>{version.note}</Dim>
        </Group>
        <VersionActions version={version} />
      </Group>
      <Pane>
        <Facts
          of={{
            Saved: <Time at={version.createdAt} />,
            By: version.createdBy,
            Entrypoint: <Mono>{version.entrypoint}</Mono>,
            'Build time': between(version.createdAt, version.finishedAt),
            Runs: (
              <TextLink to={`${to('agents', name)}?version=${number}`}>{count(endedRuns(stats))}</TextLink>
            ),
            Success: <Health stats={stats} />,
            p95: duration(stats.p95Ms),
            Cost: dollars(stats.costUsd),
          }}
        />
        {packages.length > 0 && (
          <Facts
            cols={1}
            of={{
              'Locked packages': (
                <Mono>{packages.map((each) => `${each.name} ${each.version}`).join(', ')}</Mono>
              ),
            }}
          />
        )}
      </Pane>
      <VersionWarnings warnings={version.warnings} />
      <LeftToRuns modules={version.leftToRuns} />
      {canary && <CanaryProgress canary={canary} />}
      {isBuilt && <Rehearsal number={number} />}
      {isBuilt && changes}
      <Problem error={error} />
      {build && (
        <Pane title="Build" actions={<Stages version={build.version} />}>
          {build.log && <LogView label="Build log" text={build.log} maxHeight="240px" />}
          <FaultList faults={build.version.errors} />
        </Pane>
      )}
      {!isBuilt && changes}
    </Stack>
  );
}
