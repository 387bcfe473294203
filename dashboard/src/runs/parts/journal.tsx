import { Alert, Stack, Text } from '@mantine/core';
import type { ReactElement } from 'react';
import { graphql } from '../../api/graphql';
import { usePages, type Pages } from '../../api/hooks';
import { JsonPane } from '../../code/json-view';
import type { Column } from '../../ui/columns';
import { openDialog } from '../../ui/dialog';
import { between } from '../../ui/format';
import { PagedRows } from '../../ui/rows';
import { RowButton } from '../../ui/text';
import { TimelineStop } from '../../ui/timeline-stop';
import { EntryBody } from './entry-body';
import { describeEntry, type Entry } from './journal-entry';
import { Remedy } from './remedy';

const JOURNAL = graphql(`
  query Journal($id: ID!, $after: String) {
    run(id: $id) {
      journal(after: $after) {
        nodes {
          position
          type
          detail
          body
          bodyBytes
          createdAt
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  }
`);

export function Journal({ id, since }: { id: string; since: string }): ReactElement {
  const columns: Column<Entry>[] = [
    {
      title: 'Event',
      width: { base: 116, xs: 130 },
      cell: (entry) => (
        <TimelineStop tone={describeEntry(entry).tone}>
          <RowButton onClick={() => openEntry(id, entry)}>{describeEntry(entry).event}</RowButton>
        </TimelineStop>
      ),
    },
    {
      title: 'Call',
      width: { md: 260 },
      look: 'mono',
      cell: (entry) => describeEntry(entry).call,
    },
    { title: 'Detail', look: 'dim', from: 'md', cell: (entry) => describeEntry(entry).about.slice(0, 300) },
    {
      title: 'At',
      width: { base: 80, xs: 95 },
      look: 'dim',
      right: true,
      cell: ({ createdAt }) => `+${between(since, createdAt)}`,
    },
  ];
  return (
    <PagedRows
      pages={usePages(JOURNAL, { id }, ({ run }) => run?.journal) as Pages<Entry>}
      keyOf={({ position }) => `${position}`}
      columns={columns}
      empty={
        <Text size="sm" c="dimmed" p={14}>
          It has called no tool or model.
        </Text>
      }
    />
  );
}

function openEntry(runId: string, entry: Entry): void {
  const { position, detail } = entry;
  const { error, remedy } = detail;
  openDialog({
    title: `Entry ${position}: ${describeEntry(entry).event}`,
    size: 'xl',
    children: (
      <Stack gap="sm">
        {error && <Alert color="red">{error.message}</Alert>}
        {remedy && <Remedy yaml={remedy} />}
        <EntryBody
          title={entry.type === 'RESULT' || entry.type === 'STEP' ? 'Result' : 'Arguments'}
          runId={runId}
          entry={entry}
        />
        <JsonPane title="Record" value={detail} />
      </Stack>
    ),
  });
}
