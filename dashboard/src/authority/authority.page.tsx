import { Badge, Button } from '@mantine/core';
import { SearchX, ShieldCheck } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql } from '../api/graphql';
import { useData } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { useFilter } from '../ui/filters';
import { shortDigest } from '../ui/format';
import { Page, Pane } from '../ui/layout';
import { Empty, Loaded } from '../ui/states';
import { Applies } from './applies';
import { Destinations } from './destinations';
import { Grants } from './grants';
import { CutOffButton, Revocations } from './revocations';

const SNAPSHOTS = graphql(`
  query Snapshots($environment: String, $digest: String!, $isChosen: Boolean!) {
    currentSnapshot(environment: $environment) {
      digest
    }
    snapshot(environment: $environment, digest: $digest) @include(if: $isChosen) {
      digest
    }
  }
`);

export default function AuthorityPage(): ReactElement {
  const { environment } = useViewer();
  const [chosen, choose] = useFilter('snapshot');
  const reading = useData(SNAPSHOTS, { environment, digest: chosen ?? '', isChosen: Boolean(chosen) });
  const current = reading.data?.currentSnapshot?.digest;
  // The address may hold only the start of a digest, or one that this environment never had.
  const digest = chosen ? reading.data?.snapshot?.digest : current;
  const isEarlier = digest !== current;
  return (
    <Page
      title="Authority"
      about="Who may call what. A run keeps the snapshot that it started with, and anything not listed is denied."
      badges={
        digest && (
          <Badge color={isEarlier ? 'orange' : 'teal'}>
            {shortDigest(digest)}, {isEarlier ? 'superseded' : 'current'}
          </Badge>
        )
      }
      actions={
        <>
          {chosen && (isEarlier || !digest) && (
            <Button variant="default" onClick={() => choose(null)}>
              Show the current one
            </Button>
          )}
          <CutOffButton />
        </>
      }
    >
      <Revocations />
      <Loaded from={reading}>
        {() =>
          digest ? (
            <>
              <Grants key={digest} digest={digest} />
              <Destinations digest={digest} />
              <Applies />
            </>
          ) : chosen ? (
            <Pane>
              <Empty icon={SearchX} title={`${environment} has no snapshot ${shortDigest(chosen)}`}>
                It may belong to another environment, or retention may have removed it.
              </Empty>
            </Pane>
          ) : (
            <Pane>
              <Empty icon={ShieldCheck} title="No snapshot has been applied">
                Agents can run, but can call no tool or model. Describe them in a project, and run{' '}
                <code>pawl apply</code>.
              </Empty>
            </Pane>
          )
        }
      </Loaded>
    </Page>
  );
}
