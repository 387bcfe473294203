import { Badge, Box, Group, Stack, Text } from '@mantine/core';
import type { ReactElement } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { actorColumn, timeColumn, type Column } from '../ui/columns';
import { openDialog } from '../ui/dialog';
import { sentence, shortDigest } from '../ui/format';
import { Pane } from '../ui/layout';
import { PagedRows } from '../ui/rows';
import { Dim, RowButton, TextLink } from '../ui/text';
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
      look: 'mono',
      from: 'xs',
      cell: ({ digest }) => (
        <TextLink to={`${to('authority')}?snapshot=${digest}`}>{shortDigest(digest)}</TextLink>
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
    actorColumn('By', ({ actor }) => actor),
    timeColumn('When', ({ createdAt }) => createdAt),
  ];
  return (
    <Pane title="History">
      <PagedRows pages={pages} keyOf={({ id }) => id} columns={columns} />
    </Pane>
  );
}

function openRisks({ digest, risks }: Apply): void {
  openDialog({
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
