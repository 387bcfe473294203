import { Badge, Button } from '@mantine/core';
import { ShieldCheck } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql } from '../api/graphql';
import { useData } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { useFilter } from '../ui/filters';
import { shortDigest } from '../ui/format';
import { Page, Pane } from '../ui/layout';
import { Empty, Loaded } from '../ui/states';
import { Applies } from './applies';
import { Grants } from './grants';
import { CutOffButton, Revocations } from './revocations';

const CURRENT = graphql(`
  query CurrentSnapshot($environment: String) {
    currentSnapshot(environment: $environment) {
      digest
    }
  }
`);

export default function AuthorityPage(): ReactElement {
  const { environment } = useViewer();
  const [chosen, choose] = useFilter('snapshot');
  const reading = useData(CURRENT, { environment });
  const current = reading.data?.currentSnapshot?.digest;
  const digest = chosen ?? current;
  const isEarlier = current !== undefined && digest !== current;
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
          {isEarlier && (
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
              <Applies />
            </>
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
