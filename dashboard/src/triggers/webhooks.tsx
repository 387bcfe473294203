import { Badge, Checkbox, NativeSelect, TextInput } from '@mantine/core';
import { Webhook as WebhookIcon } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { openAction, ScopedButton, SMALL } from '../ui/action';
import { editOf, OVERWRITE } from '../ui/edit';
import { pretty } from '../ui/format';
import { JsonField } from '../ui/json-field';
import { Pane } from '../ui/layout';
import { PagedRows } from '../ui/rows';
import { Empty } from '../ui/states';
import { Cluster } from '../ui/text';
import { RotateSecret, targetIn, TRIGGER, triggerColumns, TriggerFields } from './trigger';

const WEBHOOKS = graphql(
  `
    query Webhooks($environment: String, $after: String) {
      webhooks(environment: $environment, after: $after) {
        nodes {
          ...Trigger
          signature
          lacksSecret
          deliveryId
          mapping
          when
          session
          signal
          runId
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  `,
  [TRIGGER],
);
const SET = graphql(`
  mutation WebhookSet($input: WebhookSetInput!) {
    webhookSet(input: $input) {
      path
      secret
      userErrors {
        code
        message
        field
      }
    }
  }
`);
type Webhook = ResultOf<typeof WEBHOOKS>['webhooks']['nodes'][number];

const SIGNATURES = {
  '': 'None',
  GITHUB: 'GitHub',
  SLACK: 'Slack',
  STRIPE: 'Stripe',
  STANDARD: 'Standard Webhooks',
};

export function Webhooks(): ReactElement {
  const viewer = useViewer();
  const { environment } = viewer;
  const columns = triggerColumns<Webhook>(
    viewer,
    [
      {
        title: 'Signature',
        from: 'md',
        cell: ({ signature, lacksSecret }) => (
          <Cluster>
            {SIGNATURES[signature ?? '']}
            {lacksSecret && <Badge color="red">Needs its secret</Badge>}
          </Cluster>
        ),
      },
      {
        title: 'A delivery',
        look: 'dim',
        from: 'lg',
        cell: (webhook) => <div className="wrapping">{effectOf(webhook)}</div>,
      },
    ],
    (webhook) => openWebhook(environment, webhook),
  );
  return (
    <Pane
      title="Webhooks"
      actions={
        <ScopedButton {...SMALL} needs="RUN" onClick={() => openWebhook(environment)}>
          New webhook
        </ScopedButton>
      }
    >
      <PagedRows
        pages={usePages(WEBHOOKS, { environment }, ({ webhooks }) => webhooks)}
        keyOf={({ id }) => id}
        columns={columns}
        empty={
          <Empty icon={WebhookIcon} title="No webhooks yet">
            A webhook starts a run for each POST to its secret URL.
          </Empty>
        }
      />
    </Pane>
  );
}

function effectOf({ signal, session, when }: Webhook): string {
  const effect = signal ? `Sends the signal ${signal}` : 'Starts a run';
  return `${effect}${session ? ` in the session ${session}` : ''}${when ? ', if it passes the filter' : ''}`;
}

function openWebhook(environment: string, webhook?: Webhook): void {
  const textOf = (value: unknown): string => (value ? pretty(value) : '');
  openAction({
    title: webhook ? `Edit ${webhook.name}` : 'New webhook',
    fields: (
      <>
        <TriggerFields trigger={webhook} />
        <NativeSelect
          name="signature"
          label="Signature"
          data={Object.entries(SIGNATURES).map(([value, label]) => ({ value, label }))}
          defaultValue={webhook?.signature ?? ''}
        />
        <TextInput
          name="secret"
          type="password"
          autoComplete="new-password"
          label="Sender's secret"
          description="Slack and Stripe make their own. Leave it empty to keep the one that it has."
        />
        <JsonField
          name="mapping"
          label="Params"
          description="Without them, the body is the params."
          placeholder={'{"pr": "${body.number}"}'}
          defaultValue={textOf(webhook?.mapping)}
        />
        <JsonField
          name="when"
          label="Only when"
          placeholder={'{"field": "body.action", "equals": "opened"}'}
          defaultValue={textOf(webhook?.when)}
        />
        <TextInput
          name="deliveryId"
          label="Id of a delivery"
          description="A repeated delivery starts nothing. Leave it empty if the id is in the usual headers."
          placeholder="${body.id}"
          defaultValue={webhook?.deliveryId ?? ''}
        />
        <TextInput
          name="session"
          label="Session"
          placeholder="${body.event.channel}"
          defaultValue={webhook?.session ?? ''}
        />
        <TextInput
          name="signal"
          label="Signal"
          description="With a name here, a delivery starts no run. It signals the session's run, or the one with the id below."
          defaultValue={webhook?.signal ?? ''}
        />
        <TextInput
          name="runId"
          label="Id of the run"
          placeholder="${body.run}"
          defaultValue={webhook?.runId ?? ''}
        />
        {webhook && (
          <Checkbox name="rotateUrl" label="Replace its URL" description="The old one stops working." />
        )}
        {(webhook?.signature === 'GITHUB' || webhook?.signature === 'STANDARD') && <RotateSecret />}
      </>
    ),
    overrides: [OVERWRITE],
    confirm: 'Save',
    mutation: SET,
    input: (answers) => ({
      environment,
      name: answers.text('name'),
      ...editOf(webhook, answers, {
        ...targetIn(answers),
        signature: (answers.optional('signature') ?? null) as Webhook['signature'],
        mapping: answers.json('mapping') ?? null,
        when: answers.json('when') ?? null,
        deliveryId: answers.optional('deliveryId') ?? null,
        session: answers.optional('session') ?? null,
        signal: answers.optional('signal') ?? null,
        runId: answers.optional('runId') ?? null,
      }),
      secret: answers.optional('secret'),
      rotateUrl: answers.checked('rotateUrl'),
      rotateSecret: answers.checked('rotateSecret'),
    }),
    reveal: ({ path, secret }) => ({ URL: path && location.origin + path, 'Signing secret': secret }),
  });
}
