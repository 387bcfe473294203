import { Button, Stack, Tabs } from '@mantine/core';
import { Inbox } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { actorColumn, timeColumn, type Column } from '../ui/columns';
import { useFilter } from '../ui/filters';
import { shortId, summary } from '../ui/format';
import { Page, Pane } from '../ui/layout';
import { PagedRows } from '../ui/rows';
import { Empty, Loaded } from '../ui/states';
import { Status } from '../ui/status';
import { Dim, RowLink, TextLink } from '../ui/text';
import { APPROVAL, ApprovalCard } from './approval-card';

const APPROVALS = graphql(
  `
    query Approvals(
      $environment: String
      $status: ApprovalStatus
      $canRead: Boolean!
      $first: Int
      $after: String
    ) {
      approvals(environment: $environment, status: $status, first: $first, after: $after) {
        nodes {
          ...Approval
          status
          decidedBy
          answer
          editedArguments
          comment
          run @include(if: $canRead) {
            id
            workflow
            agent {
              name
            }
          }
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  `,
  [APPROVAL],
);
type Approval = ResultOf<typeof APPROVALS>['approvals']['nodes'][number];

export default function ApprovalsPage(): ReactElement {
  const [view, setView] = useFilter('view');
  return (
    <Page
      title="Approvals"
      about="Calls and questions that wait for a person. Their run is suspended, and resumes on the version and snapshot that it started with."
    >
      <Tabs value={view ?? 'waiting'} onChange={setView} keepMounted={false}>
        <Tabs.List mb="md">
          <Tabs.Tab value="waiting" fw={500}>
            Waiting
          </Tabs.Tab>
          <Tabs.Tab value="all" fw={500}>
            All
          </Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="waiting">
          <Waiting />
        </Tabs.Panel>
        <Tabs.Panel value="all">
          <All />
        </Tabs.Panel>
      </Tabs>
    </Page>
  );
}

function Waiting(): ReactElement {
  const { environment, to, can } = useViewer();
  const pages = usePages(
    APPROVALS,
    { environment, status: 'PENDING', canRead: can('READ') },
    ({ approvals }) => approvals,
  );
  const askerOf = ({ run }: Approval) =>
    run && (
      <>
        {run.agent?.name ?? run.workflow} asked in run{' '}
        <TextLink to={to('runs', run.id)}>{shortId(run.id)}</TextLink>,
      </>
    );
  return (
    <Stack>
      <Loaded from={pages}>
        {(approvals) =>
          approvals.length === 0 ? (
            <Pane>
              <Empty icon={Inbox} title="Nothing is waiting">
                A call that its policy holds for a person shows up here, with its exact arguments. So does an
                agent's question.
              </Empty>
            </Pane>
          ) : (
            approvals.map((approval) => (
              <ApprovalCard key={approval.id} approval={approval} asker={askerOf(approval)} />
            ))
          )
        }
      </Loaded>
      {pages.more && (
        <Button variant="subtle" onClick={pages.more.load}>
          Load more
        </Button>
      )}
    </Stack>
  );
}

function All(): ReactElement {
  const { environment, to, can } = useViewer();
  const pages = usePages(APPROVALS, { environment, canRead: can('READ') }, ({ approvals }) => approvals);
  const columns: Column<Approval>[] = [
    {
      title: 'Call or question',
      look: 'mono',
      cell: ({ kind, uses, description, run }) => {
        const asked = kind === 'QUESTION' ? description : uses;
        return run ? <RowLink to={to('runs', run.id)}>{asked}</RowLink> : asked;
      },
    },
    {
      title: 'Arguments or answer',
      from: 'md',
      cell: (approval) => <Substance {...approval} />,
    },
    { title: 'Status', width: 130, cell: ({ status }) => <Status of={status} /> },
    actorColumn('Decided by', ({ decidedBy }) => decidedBy),
    timeColumn('Asked', ({ createdAt }) => createdAt, 'xs'),
  ];
  return (
    <Pane>
      <PagedRows
        pages={pages}
        keyOf={({ id }) => id}
        columns={columns}
        empty={<Empty icon={Inbox} title="No run has asked yet" />}
      />
    </Pane>
  );
}

/** What went out, or was answered. */
function Substance({
  kind,
  answer,
  arguments: asked,
  editedArguments: edited,
  comment,
}: Approval): ReactElement {
  return (
    <Stack className="wrapping" gap={0}>
      {summary(kind === 'QUESTION' ? (answer ?? '') : (edited ?? asked))}
      {edited !== null && <Dim>The agent had asked for {summary(asked)}</Dim>}
      {comment && <Dim>“{comment}”</Dim>}
    </Stack>
  );
}
