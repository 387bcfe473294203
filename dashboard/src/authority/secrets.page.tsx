import { Badge } from '@mantine/core';
import { Lock, Plus } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { ScopedButton, SMALL } from '../ui/action';
import { actionsColumn, actorColumn, timeColumn, type Column } from '../ui/columns';
import { Page, Pane } from '../ui/layout';
import { PagedRows } from '../ui/rows';
import { Empty } from '../ui/states';
import { Mono } from '../ui/text';
import { openDelete, openImport, openSet } from './secret.actions';

const SECRETS = graphql(`
  query Secrets($environment: String, $after: String) {
    secrets(environment: $environment, after: $after) {
      nodes {
        name
        updatedBy
        updatedAt
        readable
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);

export default function SecretsPage(): ReactElement {
  const { environment } = useViewer();
  const columns: Column<ResultOf<typeof SECRETS>['secrets']['nodes'][number]>[] = [
    {
      title: 'Secret',
      cell: ({ name, readable }) => (
        <>
          <Mono>{name}</Mono> {!readable && <Badge color="red">Cannot be decrypted</Badge>}
        </>
      ),
    },
    actorColumn('Set by', ({ updatedBy }) => updatedBy),
    timeColumn('Set', ({ updatedAt }) => updatedAt, 'xs'),
    actionsColumn(165, (secret) => (
      <>
        <ScopedButton {...SMALL} needs="APPLY" onClick={() => openSet(environment, secret)}>
          Replace
        </ScopedButton>
        <ScopedButton {...SMALL} needs="APPLY" onClick={() => openDelete(environment, secret)}>
          Delete
        </ScopedButton>
      </>
    )),
  ];
  return (
    <Page
      title="Secrets"
      about="The gateway adds them to an agent's calls. They never enter a sandbox, and cannot be read back."
      actions={
        <>
          <ScopedButton needs="APPLY" variant="default" onClick={() => openImport(environment)}>
            Import
          </ScopedButton>
          <ScopedButton needs="APPLY" leftSection={<Plus size={16} />} onClick={() => openSet(environment)}>
            New secret
          </ScopedButton>
        </>
      }
    >
      <Pane>
        <PagedRows
          pages={usePages(SECRETS, { environment }, ({ secrets }) => secrets)}
          keyOf={({ name }) => name}
          columns={columns}
          empty={
            <Empty icon={Lock} title="No secrets yet">
              A tool or a model names one as <code>env:NAME</code>.
            </Empty>
          }
        />
      </Pane>
    </Page>
  );
}
