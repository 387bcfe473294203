import { Badge, Button, Checkbox, Input, NativeSelect, Stack, TextInput } from '@mantine/core';
import { KeyRound, Plus } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type ResultOf, type Scope } from '../api/graphql';
import { useData } from '../api/hooks';
import { useViewer, type Viewer } from '../shell/viewer';
import { openAction, SMALL } from '../ui/action';
import { actionsColumn, timeColumn, type Column } from '../ui/columns';
import { shortId } from '../ui/format';
import { Page, Pane } from '../ui/layout';
import { Rows } from '../ui/rows';
import { Empty, Loaded } from '../ui/states';
import { Cluster, Dim } from '../ui/text';

const KEYS = graphql(`
  query Keys {
    apiKeys {
      id
      name
      environment
      scopes
      agents
      workflows
      createdAt
      revokedAt
      triggers
    }
  }
`);
const CREATE = graphql(`
  mutation KeyCreate($input: ApiKeyCreateInput!) {
    apiKeyCreate(input: $input) {
      key
      userErrors {
        code
        message
      }
    }
  }
`);
const REVOKE = graphql(`
  mutation KeyRevoke($input: ApiKeyRevokeInput!) {
    apiKeyRevoke(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);
type Key = ResultOf<typeof KEYS>['apiKeys'][number];

const SCOPES: Record<Scope, string> = {
  READ: 'See agents, code, runs and authority. Most of the dashboard needs it.',
  RUN: 'Start and cancel runs, and manage triggers.',
  DEPLOY: 'Change code: deploy, promote and roll back.',
  APPLY: 'Change authority: snapshots, secrets and revocations.',
  APPROVE: 'Decide the calls, and answer the questions, that wait for a person.',
};

const COLUMNS: Column<Key>[] = [
  {
    title: 'Key',
    look: 'strong',
    cell: ({ name, id }) => (
      <>
        {name} <Dim>({shortId(id)})</Dim>
      </>
    ),
  },
  { title: 'Environment', width: 150, from: 'xs', cell: ({ environment }) => environment },
  {
    title: 'Scopes',
    from: 'md',
    cell: ({ scopes, agents, workflows }) => (
      <Cluster>
        {scopes.map((scope) => (
          <Badge key={scope}>{scope}</Badge>
        ))}
        {agents && <Dim>only {[...agents, ...(workflows ?? [])].join(', ')}</Dim>}
      </Cluster>
    ),
  },
  timeColumn('Created', ({ createdAt }) => createdAt, 'lg'),
  actionsColumn(110, (key) =>
    key.revokedAt ? (
      <Badge color="orange">Revoked</Badge>
    ) : (
      <Button {...SMALL} onClick={() => openRevoke(key)}>
        Revoke
      </Button>
    ),
  ),
];

export default function KeysPage(): ReactElement {
  const viewer = useViewer();
  return (
    <Page
      title="API keys"
      about="A key opens one environment. Code and authority have separate scopes, so whoever edits an agent cannot widen what it may do."
      actions={
        <Button leftSection={<Plus size={16} />} onClick={() => openNewKey(viewer)}>
          New key
        </Button>
      }
    >
      <Pane>
        <Loaded from={useData(KEYS, {})}>
          {({ apiKeys }) => (
            <Rows
              rows={apiKeys}
              keyOf={({ id }) => id}
              columns={COLUMNS}
              empty={
                <Empty icon={KeyRound} title="No keys yet">
                  Give each person and service their own, and keep the admin key for this section.
                </Empty>
              }
            />
          )}
        </Loaded>
      </Pane>
    </Page>
  );
}

const namesIn = (list?: string | null): string[] | undefined => list?.split(/[\s,]+/).filter(Boolean);

function openNewKey({ environment, environments }: Viewer): void {
  openAction({
    title: 'New key',
    fields: (
      <>
        <TextInput name="name" label="Name" description="Who or what will use it." required data-autofocus />
        <NativeSelect name="environment" label="Environment" data={environments} defaultValue={environment} />
        <Input.Wrapper label="Scopes" labelElement="div">
          <Stack gap="xs" mt={6}>
            {Object.entries(SCOPES).map(([scope, meaning]) => (
              <Checkbox
                key={scope}
                name="scopes"
                value={scope}
                label={scope}
                description={meaning}
                defaultChecked={scope === 'READ'}
              />
            ))}
          </Stack>
        </Input.Wrapper>
        <TextInput
          name="agents"
          label="Only these agents"
          description="With commas between. Such a key has RUN alone, and reads only its own runs."
        />
        <TextInput name="workflows" label="Only these workflows" />
      </>
    ),
    confirm: 'Create',
    mutation: CREATE,
    input: (answers) => ({
      name: answers.text('name'),
      environment: answers.text('environment'),
      scopes: answers.all<Scope>('scopes'),
      agents: namesIn(answers.optional('agents')),
      workflows: namesIn(answers.optional('workflows')),
    }),
    reveal: ({ key }) => ({ Key: key }),
  });
}

function openRevoke({ id, name, triggers }: Key): void {
  const paused = triggers.length > 0 ? ` What it set is paused: ${triggers.join(', ')}.` : '';
  openAction({
    title: `Revoke ${name}`,
    about: `It stops working at once, with its sessions and subscriptions.${paused} This cannot be undone.`,
    confirm: 'Revoke',
    danger: true,
    mutation: REVOKE,
    input: () => ({ id }),
  });
}
