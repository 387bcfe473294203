import { Alert, Badge, SimpleGrid, Text, Tooltip } from '@mantine/core';
import { CircleX, Play, RotateCw } from 'lucide-react';
import type { ReactElement } from 'react';
import { Navigate, useNavigate, useParams } from 'react-router';
import { graphql, type ResultOf } from '../api/graphql';
import { refresh, useData, useStream } from '../api/hooks';
import { APPROVAL, ApprovalCard } from '../approvals/approval-card';
import { JsonPane } from '../code/json-view';
import { useViewer } from '../shell/viewer';
import { ScopedButton } from '../ui/action';
import { between, dollars, sentence, shortDigest, shortId } from '../ui/format';
import { Facts, Page, Pane } from '../ui/layout';
import { Rows } from '../ui/rows';
import { Loaded, NotFound } from '../ui/states';
import { Status } from '../ui/status';
import { Dim, Mono, TextLink } from '../ui/text';
import { Time } from '../ui/time';
import { Journal } from './parts/journal';
import { RunFiles } from './parts/run-files';
import { RunLog } from './parts/run-log';
import { RunStream } from './parts/run-stream';
import { RunWaits, WAITS } from './parts/run-waits';
import { RUN_ROW, runColumns } from './run-list';
import { openCancel, openRunAgain, openSignal } from './run.actions';

const RUN = graphql(
  `
    query Run($id: ID!) {
      run(id: $id) {
        ...RunRow
        ...Waits
        environment
        session
        attempt
        params
        output
        superseded
        waitingFor
        snapshot {
          digest
        }
        parent {
          id
        }
        children {
          ...RunRow
        }
        pendingApprovals {
          ...Approval
        }
      }
    }
  `,
  [RUN_ROW, WAITS, APPROVAL],
);
const RUN_UPDATES = graphql(`
  subscription RunUpdates($id: ID!) {
    runUpdates(id: $id) {
      status
    }
  }
`);
type Run = NonNullable<ResultOf<typeof RUN>['run']>;

/** As many as `Run.children` gives. */
const MAX_LISTED_CHILDREN = 1000;

export default function RunPage(): ReactElement {
  const { id = '' } = useParams();
  useStream(RUN_UPDATES, id, refresh);
  return (
    <Loaded from={useData(RUN, { id }, { until: ({ run }) => run?.finishedAt !== null })}>
      {({ run }) =>
        run ? <RunDetail key={id} run={run} /> : <NotFound icon={Play} title="There is no run with this id" />
      }
    </Loaded>
  );
}

function RunDetail({ run }: { run: Run }): ReactElement {
  const { to, environment } = useViewer();
  const navigate = useNavigate();
  const { id, status, error, finishedAt } = run;
  if (run.environment !== environment) return <Navigate to={`/${run.environment}/runs/${id}`} replace />;
  return (
    <Page
      title={shortId(id)}
      parent={{ label: 'Runs', to: to('runs') }}
      badges={
        <>
          <span role="status">
            <Status of={status} />
          </span>
          {run.superseded && (
            <Tooltip label="Another snapshot has been applied since. This run keeps the authority that it started with.">
              <Badge color="orange" tabIndex={0}>
                Superseded
              </Badge>
            </Tooltip>
          )}
        </>
      }
      actions={
        <>
          {!finishedAt && run.agent && (
            <ScopedButton needs="RUN" variant="default" onClick={() => openSignal(id)}>
              Send a signal
            </ScopedButton>
          )}
          {!finishedAt && (
            <ScopedButton needs="RUN" variant="default" onClick={() => openCancel(id)}>
              Cancel the run
            </ScopedButton>
          )}
          {(finishedAt || status === 'SUSPENDED') && (
            <ScopedButton
              needs="RUN"
              variant="default"
              leftSection={<RotateCw size={15} />}
              onClick={() => openRunAgain(run, (next) => navigate(to('runs', next)))}
            >
              Run again
            </ScopedButton>
          )}
        </>
      }
    >
      <RunFacts run={run} />
      {error && (
        <Alert color="red" icon={<CircleX size={18} />} title={sentence(error.code)}>
          <Text size="sm" style={{ whiteSpace: 'pre-wrap' }}>
            {error.message}
          </Text>
        </Alert>
      )}
      {run.waitingFor && (
        <Alert color="yellow" title="Waiting for a worker that can run this">
          {run.waitingFor}
        </Alert>
      )}
      <RunWaits run={run} />
      {run.pendingApprovals.map((approval) => (
        <ApprovalCard key={approval.id} approval={approval} />
      ))}
      <SimpleGrid cols={{ md: status === 'SUCCEEDED' ? 2 : 1 }}>
        <JsonPane title="Params" value={run.params} />
        {status === 'SUCCEEDED' && <JsonPane title="Output" value={run.output} />}
      </SimpleGrid>
      <RunStream id={id} />
      <RunFiles id={id} />
      {run.children.length > 0 && (
        <Pane
          title={run.agent ? 'Children' : 'Steps'}
          actions={
            run.children.length >= MAX_LISTED_CHILDREN && (
              <Dim>
                These are the first. <TextLink to={`${to('runs')}?parent=${id}`}>See all</TextLink>
              </Dim>
            )
          }
        >
          <Rows rows={run.children} keyOf={(child) => child.id} columns={runColumns(to)} />
        </Pane>
      )}
      <RunLog id={id} />
      <Journal id={id} since={run.createdAt} />
    </Page>
  );
}

function RunFacts({ run }: { run: Run }): ReactElement {
  const { to } = useViewer();
  const { agent, version, snapshot, parent, session, step } = run;
  return (
    <Pane>
      <Facts
        of={{
          Agent: agent && <TextLink to={to('agents', agent.name)}>{agent.name}</TextLink>,
          Workflow:
            parent && step ? <TextLink to={to('runs', parent.id)}>{run.workflow}</TextLink> : run.workflow,
          Parent: parent && !step && <TextLink to={to('runs', parent.id)}>{shortId(parent.id)}</TextLink>,
          Session: agent && session && (
            <TextLink to={`${to('agents', agent.name, 'state')}?session=${encodeURIComponent(session)}`}>
              {session}
            </TextLink>
          ),
          Version:
            agent &&
            (version ? (
              <TextLink to={to('agents', agent.name, 'versions', version.number)}>v{version.number}</TextLink>
            ) : (
              'Single file'
            )),
          Snapshot: snapshot ? (
            <TextLink to={`${to('authority')}?snapshot=${snapshot.digest}`}>
              <Mono>{shortDigest(snapshot.digest)}</Mono>
            </TextLink>
          ) : (
            'None'
          ),
          Started: <Time at={run.createdAt} />,
          By: run.createdBy,
          Duration: between(run.startedAt, run.finishedAt),
          Cost: dollars(run.costUsd),
          Attempts: run.attempt > 1 && run.attempt,
        }}
      />
    </Pane>
  );
}
