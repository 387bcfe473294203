import { Badge, Textarea, TextInput } from '@mantine/core';
import { Lock, Plus } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { openAction, ScopedButton, SMALL } from '../ui/action';
import { actionsColumn, actorColumn, timeColumn, type Column } from '../ui/columns';
import { Page, Pane } from '../ui/layout';
import { PagedRows } from '../ui/rows';
import { Empty } from '../ui/states';
import { Mono } from '../ui/text';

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
const SET = graphql(`
  mutation SecretSet($input: SecretSetInput!) {
    secretSet(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);
const DELETE = graphql(`
  mutation SecretDelete($input: SecretDeleteInput!) {
    secretDelete(input: $input) {
      userErrors {
        code
        message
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
    actionsColumn(165, ({ name }) => (
      <>
        <ScopedButton {...SMALL} needs="APPLY" onClick={() => openSet(environment, name)}>
          Replace
        </ScopedButton>
        <ScopedButton {...SMALL} needs="APPLY" onClick={() => openDelete(environment, name)}>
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
        <ScopedButton needs="APPLY" leftSection={<Plus size={16} />} onClick={() => openSet(environment)}>
          New secret
        </ScopedButton>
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

function openSet(environment: string, name?: string): void {
  openAction({
    title: name ? `Replace ${name}` : 'New secret',
    about: 'The next call that names it uses this value. No deploy or apply is needed.',
    fields: (
      <>
        {!name && <TextInput name="name" label="Name" placeholder="GITHUB_TOKEN" required data-autofocus />}
        {/* A password input would drop the line ends of a pasted certificate or key. */}
        <Textarea
          name="value"
          label="Value"
          classNames={{ input: 'masked' }}
          autoComplete="off"
          spellCheck={false}
          autosize
          maxRows={6}
          required
          data-autofocus
        />
      </>
    ),
    confirm: 'Save',
    mutation: SET,
    input: (answers) => ({
      environment,
      name: name ?? answers.text('name'),
      // As from a file on the command line, without its byte order mark or its last line end.
      value: answers.exact('value').replace(/^\ufeff|\n$/g, ''),
    }),
    done: 'The secret is saved.',
  });
}

function openDelete(environment: string, name: string): void {
  openAction({
    title: `Delete ${name}`,
    about: 'Calls that name it fail from now on.',
    confirm: 'Delete',
    danger: true,
    mutation: DELETE,
    input: () => ({ environment, name }),
  });
}
