import { Alert, Stack, Text } from '@mantine/core';
import type { ReactElement } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { usePages } from '../../api/hooks';
import { JsonPane, JsonView } from '../../code/json-view';
import type { Column } from '../../ui/columns';
import { openDialog } from '../../ui/dialog';
import { between, count } from '../../ui/format';
import { Pane } from '../../ui/layout';
import { PagedRows } from '../../ui/rows';
import { Mono, RowButton } from '../../ui/text';
import { TimelineStop } from '../../ui/timeline-stop';
import { describeEntry, type Detail } from './journal-entry';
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
type Entry = NonNullable<ResultOf<typeof JOURNAL>['run']>['journal']['nodes'][number];

export function Journal({ id, since }: { id: string; since: string }): ReactElement {
  const columns: Column<Entry>[] = [
    {
      title: 'Event',
      width: { base: 116, xs: 130 },
      cell: (entry) => (
        <TimelineStop tone={describeEntry(entry).tone}>
          <RowButton onClick={() => openEntry(entry)}>{describeEntry(entry).event}</RowButton>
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
    <Pane title="Journal">
      <PagedRows
        pages={usePages(JOURNAL, { id }, ({ run }) => run?.journal)}
        keyOf={({ position }) => `${position}`}
        columns={columns}
        empty={
          <Text size="sm" c="dimmed" p={14}>
            It has called no tool or model.
          </Text>
        }
      />
    </Pane>
  );
}

function openEntry(entry: Entry): void {
  const { position, detail, body, bodyBytes } = entry;
  const { blob, error, remedy } = detail as Detail;
  const isCut = new Blob([body]).size < bodyBytes;
  openDialog({
    title: `Entry ${position}: ${describeEntry(entry).event}`,
    size: 'xl',
    children: (
      <Stack gap="sm">
        {error && <Alert color="red">{error.message}</Alert>}
        {remedy && <Remedy yaml={remedy} />}
        {isCut && (
          <Alert color="gray">
            This is the start of {count(bodyBytes)} bytes. <Mono>Run.journalBody</Mono> gives them all.
          </Alert>
        )}
        {blob && (
          <Alert color="gray">The body has {count(blob.bytes)} bytes, and is kept in the blob store.</Alert>
        )}
        <Pane title={entry.type === 'RESULT' || entry.type === 'STEP' ? 'Result' : 'Arguments'}>
          <JsonView label="Body" text={body} />
        </Pane>
        <JsonPane title="Record" value={detail} />
      </Stack>
    ),
  });
}
