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
import { Mono, TextLink } from '../ui/text';
import { Time } from '../ui/time';
import { Journal } from './journal';
import { RUN_ROW, runColumns } from './run-list';
import { RunLog } from './run-log';
import { openCancel, openRunAgain } from './run.actions';

const RUN = graphql(
  `
    query Run($id: ID!) {
      run(id: $id) {
        ...RunRow
        environment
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
  [RUN_ROW, APPROVAL],
);
const RUN_UPDATES = graphql(`
  subscription RunUpdates($id: ID!) {
    runUpdates(id: $id) {
      status
    }
  }
`);
type Run = NonNullable<ResultOf<typeof RUN>['run']>;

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
      {run.pendingApprovals.map((approval) => (
        <ApprovalCard key={approval.id} approval={approval} />
      ))}
      <SimpleGrid cols={{ md: status === 'SUCCEEDED' ? 2 : 1 }}>
        <JsonPane title="Params" value={run.params} />
        {status === 'SUCCEEDED' && <JsonPane title="Output" value={run.output} />}
      </SimpleGrid>
      {run.children.length > 0 && (
        <Pane title="Steps">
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
  const { agent, version, snapshot, parent } = run;
  return (
    <Pane>
      <Facts
        of={{
          Agent: agent && <TextLink to={to('agents', agent.name)}>{agent.name}</TextLink>,
          Workflow: parent ? (
            <TextLink to={to('runs', parent.id)}>{run.workflow ?? shortId(parent.id)}</TextLink>
          ) : (
            run.workflow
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
