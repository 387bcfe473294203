import { Text } from '@mantine/core';
import { History } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type FragmentOf } from '../api/graphql';
import type { Pages } from '../api/hooks';
import { sentence, summary } from '../ui/format';
import { Dim, Mono, Pane } from '../ui/layout';
import { PagedRows, type Column } from '../ui/rows';
import { Empty } from '../ui/states';
import { Time } from '../ui/time';

export const CHANGES = graphql(`
  fragment Changes on ChangeConnection {
    nodes {
      id
      action
      subject
      actor
      detail
      createdAt
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
`);
type Change = FragmentOf<typeof CHANGES>['nodes'][number];

const SUBJECT: Column<Change> = {
  title: 'Subject',
  width: { md: 220 },
  cell: ({ subject }) => (
    <Text truncate>
      <Mono title={subject}>{subject}</Mono>
    </Text>
  ),
};

export function ChangeList({
  pages,
  title,
  withSubject,
}: {
  pages: Pages<Change>;
  title?: string;
  withSubject?: boolean;
}): ReactElement {
  const columns: Column<Change>[] = [
    {
      title: 'Change',
      width: { base: 130, md: 180 },
      cell: ({ action }) => (
        <Text size="sm" fw={500}>
          {sentence(action)}
        </Text>
      ),
    },
    ...(withSubject ? [SUBJECT] : []),
    {
      title: 'Detail',
      from: withSubject ? 'md' : undefined,
      cell: ({ detail }) => (
        <Text size="sm" c="dimmed" lineClamp={2} title={summary(detail)}>
          {summary(detail)}
        </Text>
      ),
    },
    { title: 'By', width: 150, from: 'lg', cell: ({ actor }) => <Dim>{actor}</Dim> },
    {
      title: 'When',
      width: 90,
      right: true,
      cell: ({ createdAt }) => (
        <Dim>
          <Time at={createdAt} />
        </Dim>
      ),
    },
  ];
  return (
    <Pane title={title}>
      <PagedRows
        pages={pages}
        keyOf={({ id }) => id}
        columns={columns}
        empty={<Empty icon={History} title="Nothing has changed yet" />}
      />
    </Pane>
  );
}
