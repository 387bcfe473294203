import { Alert, Badge, SimpleGrid, Text, Tooltip } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { CircleX, Play } from 'lucide-react';
import type { ReactElement } from 'react';
import { Navigate, useParams } from 'react-router';
import { graphql, type ResultOf } from '../api/graphql';
import { refresh, useData, useStream } from '../api/hooks';
import { APPROVAL, ApprovalCard } from '../approvals/approval-card';
import { JsonPane } from '../code/json-view';
import { useViewer } from '../shell/viewer';
import { ScopedButton } from '../ui/action';
import { sentence, shortId } from '../ui/format';
import { Page } from '../ui/layout';
import { Loaded, NotFound } from '../ui/states';
import { Status } from '../ui/status';
import { RunFiles } from './parts/run-files';
import { RunLog } from './parts/run-log';
import { RunStream } from './parts/run-stream';
import { RunWaits, WAITS } from './parts/run-waits';
import { PinButton, RunAgainButton } from './run-buttons';
import { RUN_FACTS, RunFacts } from './run-facts';
import { useRunRehearsal } from './run-rehearsal';
import { openCancel, openSignal } from './run.dialogs';
import { outlineOf } from './timeline/outline';
import { Timeline } from './timeline/timeline';

const RUN = graphql(
  `
    query Run($id: ID!) {
      run(id: $id) {
        ...RunFacts
        ...Waits
        environment
        local
        pinned
        params
        output
        superseded
        waitingFor
        pendingApprovals {
          ...Approval
        }
      }
    }
  `,
  [RUN_FACTS, WAITS, APPROVAL],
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
  const { id, status, error, finishedAt, agent } = run;
  const outline = useQuery(outlineOf(id));
  const rehearsal = useRunRehearsal(id, agent?.name ?? '');
  const isCase = agent && !run.local && (status === 'SUCCEEDED' || status === 'FAILED');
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
          {run.pinned && (
            <Tooltip label="Every deploy of its agent rehearses this run.">
              <Badge color="violet" tabIndex={0}>
                Pinned
              </Badge>
            </Tooltip>
          )}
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
          {isCase && <PinButton id={id} pinned={run.pinned} />}
          {isCase && run.version && rehearsal.menu}
          {(finishedAt || status === 'SUSPENDED') && !run.parent && !run.local && (
            <RunAgainButton run={run} outline={outline.data} />
          )}
        </>
      }
    >
      <RunFacts run={run} outline={outline.data} />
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
      {rehearsal.outcome}
      <Timeline from={outline} />
      <SimpleGrid cols={{ md: status === 'SUCCEEDED' ? 2 : 1 }}>
        <JsonPane title="Params" value={run.params} />
        {status === 'SUCCEEDED' && <JsonPane title="Output" value={run.output} />}
      </SimpleGrid>
      <RunStream id={id} />
      <RunFiles id={id} />
      <RunLog id={id} />
    </Page>
  );
}
