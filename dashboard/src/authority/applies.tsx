import { Badge, Box, Group, Stack, Text } from '@mantine/core';
import { modals } from '@mantine/modals';
import type { ReactElement } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { sentence, shortDigest } from '../ui/format';
import { Dim, Mono, Pane } from '../ui/layout';
import { PagedRows, RowButton, TextLink, type Column } from '../ui/rows';
import { Time } from '../ui/time';
import { TimelineStop } from '../ui/timeline-stop';

const APPLIES = graphql(`
  query Applies($environment: String, $after: String) {
    snapshotHistory(environment: $environment, first: 20, after: $after) {
      nodes {
        id
        digest
        actor
        createdAt
        restored
        risks {
          severity
          message
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);
type Apply = ResultOf<typeof APPLIES>['snapshotHistory']['nodes'][number];

const COLORS = { HIGH: 'red', MEDIUM: 'yellow', LOW: 'gray' };

const worstFirst = (risks: Apply['risks']): Apply['risks'] =>
  Object.keys(COLORS).flatMap((severity) => risks.filter((risk) => risk.severity === severity));

export function Applies(): ReactElement {
  const { environment, to } = useViewer();
  const pages = usePages(APPLIES, { environment }, ({ snapshotHistory }) => snapshotHistory);
  const columns: Column<Apply>[] = [
    {
      title: 'Apply',
      width: 115,
      cell: (apply) => (
        <TimelineStop tone={apply === pages.data?.[0] ? 'good' : undefined}>
          <RowButton onClick={() => openRisks(apply)}>{apply.restored ? 'Restored' : 'Applied'}</RowButton>
        </TimelineStop>
      ),
    },
    {
      title: 'Snapshot',
      width: 130,
      from: 'xs',
      cell: ({ digest }) => (
        <TextLink to={`${to('authority')}?snapshot=${digest}`}>
          <Mono>{shortDigest(digest)}</Mono>
        </TextLink>
      ),
    },
    {
      title: 'Risks',
      cell: ({ risks }) => (
        <Group gap={4} wrap="nowrap">
          {Object.entries(COLORS).map(([severity, color]) => {
            const { length } = risks.filter((risk) => risk.severity === severity);
            return (
              length > 0 && (
                <Badge key={severity} color={color}>
                  {length} {severity.toLowerCase()}
                </Badge>
              )
            );
          })}
          <Text size="sm" c="dimmed" ml={4} truncate visibleFrom="md">
            {worstFirst(risks)[0]?.message ?? 'None'}
          </Text>
        </Group>
      ),
    },
    { title: 'By', width: 170, from: 'lg', cell: ({ actor }) => <Dim>{actor}</Dim> },
    {
      title: 'When',
      width: 100,
      right: true,
      cell: ({ createdAt }) => (
        <Dim>
          <Time at={createdAt} />
        </Dim>
      ),
    },
  ];
  return (
    <Pane title="History">
      <PagedRows pages={pages} keyOf={({ id }) => id} columns={columns} empty={null} />
    </Pane>
  );
}

function openRisks({ digest, risks }: Apply): void {
  modals.open({
    title: `What ${shortDigest(digest)} changed`,
    size: 'xl',
    children: (
      <Stack gap="xs">
        {risks.length === 0 && <Dim>Nothing that carries a risk.</Dim>}
        {worstFirst(risks).map(({ severity, message }, index) => (
          <Group key={index} wrap="nowrap" align="flex-start" gap="xs">
            <Box flex="0 0 68px">
              <Badge color={COLORS[severity]}>{sentence(severity)}</Badge>
            </Box>
            <Text size="sm" style={{ overflowWrap: 'anywhere' }}>
              {message}
            </Text>
          </Group>
        ))}
      </Stack>
    ),
  });
}
