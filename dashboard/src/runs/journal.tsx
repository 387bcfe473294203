import { Alert, Code, Stack, Text } from '@mantine/core';
import { modals } from '@mantine/modals';
import type { ReactElement } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { usePages } from '../api/hooks';
import { JsonPane, JsonView } from '../code/json-view';
import type { Column } from '../ui/columns';
import { between, count, dollars, duration, sentence } from '../ui/format';
import { Pane } from '../ui/layout';
import { PagedRows } from '../ui/rows';
import { Mono, RowButton } from '../ui/text';
import { TimelineStop, type Tone } from '../ui/timeline-stop';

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

/** The members of an entry's `detail` that the timeline shows. */
interface Detail {
  uses?: string;
  step?: string;
  line?: string;
  blob?: { bytes: number };
  remedy?: string;
  status?: number | string;
  error?: { message: string };
  decidedBy?: string | null;
  comment?: string | null;
  durationMs?: number;
  costUsd?: number;
}

function describe({ type, detail, body }: Entry): { event: string; tone?: Tone; about: string } {
  const { line, blob, status, error, decidedBy, comment, durationMs, costUsd } = detail as Detail;
  const joined = (...parts: unknown[]): string => parts.filter(Boolean).join(' · ');
  switch (type) {
    case 'CALL':
      return { event: 'Called', about: joined(line, body) };
    case 'STEP':
      return { event: 'Step', tone: 'good', about: body };
    case 'APPROVAL':
      return { event: 'Asked', tone: 'busy', about: joined(line, body) };
    case 'DENIAL':
      return { event: 'Denied', tone: 'bad', about: joined(error?.message) };
    case 'DECISION':
      return {
        event: sentence(`${status}`),
        tone: status === 'APPROVED' || status === 'EDITED' ? 'good' : 'bad',
        about: joined(decidedBy && `by ${decidedBy}`, comment),
      };
    case 'RESULT': {
      const failed = error !== undefined || Number(status) >= 400;
      const about = joined(
        status,
        duration(durationMs ?? null),
        costUsd && dollars(costUsd),
        error?.message ?? (blob ? `${count(blob.bytes)} bytes` : body),
      );
      return { event: failed ? 'Failed' : 'Answered', tone: failed ? 'bad' : 'good', about };
    }
  }
}

export function Journal({ id, since }: { id: string; since: string }): ReactElement {
  const columns: Column<Entry>[] = [
    {
      title: 'Event',
      width: { base: 108, xs: 125 },
      cell: (entry) => (
        <TimelineStop tone={describe(entry).tone}>
          <RowButton onClick={() => openEntry(entry)}>{describe(entry).event}</RowButton>
        </TimelineStop>
      ),
    },
    {
      title: 'Call',
      width: { md: 260 },
      look: 'mono',
      cell: ({ detail }) => (detail as Detail).uses ?? (detail as Detail).step,
    },
    { title: 'Detail', look: 'dim', from: 'md', cell: (entry) => describe(entry).about.slice(0, 300) },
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
  const { blob, remedy } = detail as Detail;
  const isCut = new Blob([body]).size < bodyBytes;
  modals.open({
    title: `Entry ${position}: ${describe(entry).event}`,
    size: 'xl',
    children: (
      <Stack gap="sm">
        {isCut && (
          <Alert color="gray">
            This is the start of {count(bodyBytes)} bytes. <Mono>Run.journalBody</Mono> gives them all.
          </Alert>
        )}
        {blob && (
          <Alert color="gray">The body has {count(blob.bytes)} bytes, and is kept in the blob store.</Alert>
        )}
        {remedy && (
          <Pane title="To allow it, add this to the project">
            <Code block>{remedy}</Code>
          </Pane>
        )}
        <Pane title={entry.type === 'RESULT' || entry.type === 'STEP' ? 'Result' : 'Arguments'}>
          <JsonView label="Body" text={body} />
        </Pane>
        <JsonPane title="Record" value={detail} />
      </Stack>
    ),
  });
}
