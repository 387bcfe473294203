import { History } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { graphql, type FragmentOf } from '../api/graphql';
import type { Pages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { actorColumn, timeColumn, type Column } from '../ui/columns';
import { sentence, shortId, summary } from '../ui/format';
import { Pane } from '../ui/layout';
import { PagedRows } from '../ui/rows';
import { Empty } from '../ui/states';
import { TextLink } from '../ui/text';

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

function Subject({ of }: { of: string }): ReactNode {
  const { to } = useViewer();
  const [, kind, name = ''] = /^(agent|run):(.+)/.exec(of) ?? [];
  if (!kind) return of;
  return <TextLink to={to(`${kind}s`, name)}>{kind === 'run' ? `run:${shortId(name)}` : of}</TextLink>;
}

const SUBJECT: Column<Change> = {
  title: 'Subject',
  width: { md: 220 },
  look: 'mono',
  cell: ({ subject }) => (
    <div className="wrapping">
      <Subject of={subject} />
    </div>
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
      width: { base: 96, xs: 140, md: 180 },
      look: 'strong',
      cell: ({ action }) => <div className="wrapping">{sentence(action)}</div>,
    },
    ...(withSubject ? [SUBJECT] : []),
    {
      title: 'Detail',
      look: 'dim',
      from: withSubject ? 'md' : undefined,
      cell: ({ detail }) => <div className="wrapping">{summary(detail)}</div>,
    },
    actorColumn('By', ({ actor }) => actor),
    timeColumn('When', ({ createdAt }) => createdAt),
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
